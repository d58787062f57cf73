#include "builds/source.h"

#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/progress.h"
#include "base/redact.h"
#include "base/tree.h"
#include "builds/build_install.h"
#include "builds/kept_source.h"
#include "builds/layouts.h"
#include "builds/patch.h"
#include "builds/source_git.h"
#include "builds/source_compile.h"
#include "builds/source_mirror.h"
#include "builds/source_spec.h"
#include "builds/unbuilt.h"

#define KIND "builds"
/* Changes with what an entry holds. */
#define ENTRY_FORMAT "contrib, layouts and source"

typedef struct {
    SourceSpec spec;
    Patch *patches; /* without cover letters */
    size_t patch_count;
    MutableEntry *mirror;   /* for a URL, until the commit is unpacked */
    const char *repository; /* on this machine */
    char *commit;
    bool has_configure;
    Compilation compilation;
} Source;

static bool load(const char *text, Source *source, Error *err)
{
    const SourceSpec *spec = &source->spec;
    bool ok = source_spec_parse(text, &source->spec, err);
    for (size_t i = 0; ok && i < spec->patches.count; i++) {
        Patch *patch = MEM_PUSH(source->patches, source->patch_count);
        ok = patch_read(spec->patches.items[i], patch, err);
    }
    return ok;
}

typedef enum { FETCH_NOTHING, FETCH_IF_MISSING } Fetching;

static bool find_commit(Source *source, Fetching fetching, Error *err)
{
    const SourceSpec *spec = &source->spec;
    source->repository = spec->repository;
    if (spec->is_url) {
        source->mirror = mirror_open(spec->repository, err);
        if (source->mirror == NULL ||
            (fetching == FETCH_IF_MISSING &&
             !mirror_fetch(source->mirror, spec->repository, spec->commit, err)))
            return false;
        source->repository = cache_mutable_folder(source->mirror);
    }
    source->commit = git_commit_of(source->repository, spec->commit, err);
    if (source->commit == NULL)
        return false;
    source->has_configure = git_has_file(source->repository, source->commit, "configure");
    return source->has_configure ||
           git_has_file(source->repository, source->commit, "meson.build") ||
           FAIL_HINT(err, ERROR_INPUT, "Give a clone of PostgreSQL.",
                     "%s in \"%s\" has no configure script or meson.build", spec->ref,
                     source->repository);
}

static bool prepare(const char *text, const SourceOptions *options, Fetching fetching,
                    Source *source, Error *err)
{
    if (options != NULL && options->layouts > BUILD_MOST_LAYOUTS)
        return FAIL(err, ERROR_INPUT, "a build can have at most %d layouts", BUILD_MOST_LAYOUTS);
    return load(text, source, err) && find_commit(source, fetching, err) &&
           compilation_prepare(options, source->has_configure, &source->compilation, err);
}

static void release_mirror(Source *source)
{
    cache_mutable_close(source->mirror);
    source->mirror = NULL;
    source->repository = NULL;
}

static void free_source(Source *source)
{
    release_mirror(source);
}

/* No path or name is in the key, so another clone or a renamed patch finds the same build. */
static Label key_of(const Source *source)
{
    uint64_t digest = digest_string(source->compilation.digest, ENTRY_FORMAT);
    digest = digest_string(digest, source->commit);
    for (size_t i = 0; i < source->patch_count; i++)
        digest = digest_string(digest, source->patches[i].text);
    return digest_label(digest);
}

static char *name_of(const Source *source)
{
    Text name = {0};
    text_addf(&name, "%.12s", source->commit);
    for (size_t i = 0; i < source->patch_count; i++)
        text_addf(&name, " + %s", source->patches[i].name);
    return text_take(&name);
}

static bool suits_make(const char *path)
{
    for (const char *at = path; *at != '\0'; at++) {
        if (!str_is_name_char(*at) && strchr("/.-+@", *at) == NULL)
            return false;
    }
    return true;
}

/* Inside the entry, where a killed run's tree is swept away, unless make would trip on the path. */
static char *make_tree(const CacheEntry *entry, Error *err)
{
    const char *place = cache_folder(entry);
    if (!suits_make(place))
        place = getenv("TMPDIR");
    if (place == NULL || place[0] != '/' || !suits_make(place))
        place = "/tmp";
    char *tree = path_join(place, "partbench-source-XXXXXX");
    if (mkdtemp(tree) != NULL)
        return tree;
    error_set_errno(err, "could not create a folder in \"%s\"", place);
    return NULL;
}

/*
 * A file in the entry that names what a change touched, if none of it was built. Change 0 is the
 * commit if it is a merge, as a commitfest entry is, and the rest are the patches.
 */
static char *unbuilt_path(const CacheEntry *entry, size_t change)
{
    return str_format("%s/unbuilt-%zu", cache_folder(entry), change);
}

static bool note_unbuilt(const Source *source, const List *changed, const char *tree,
                         const CacheEntry *entry, Error *err)
{
    const bool meson = source->compilation.system == BUILD_SYSTEM_MESON;
    bool ok = true;
    for (size_t i = 0; ok && i <= source->patch_count; i++) {
        char *files = unbuilt_files(&changed[i], tree, meson ? MESON_FOLDER : NULL);
        char *path = unbuilt_path(entry, i);
        ok = files == NULL || file_write_string(path, files, err);
    }
    return ok;
}

static char *tell_unbuilt(const Source *source, const CacheEntry *entry)
{
    Text sentence = {0};
    for (size_t i = 0; i <= source->patch_count; i++) {
        Error absent;
        char *path = unbuilt_path(entry, i);
        char *files = file_read_text(path, MEGABYTE, &absent);
        if (files != NULL)
            text_addf(&sentence, "%s%s changes nothing that was built (%s)",
                      sentence.length > 0 ? "; " : "",
                      i > 0 ? source->patches[i - 1].name : source->spec.ref, files);
    }
    return text_take(&sentence);
}

static bool compile(Source *source, const char *name, const CacheEntry *entry, Error *err)
{
    char *tree = make_tree(entry, err);
    if (tree == NULL)
        return false;
    List *changed = mem_alloc(source->patch_count + 1, sizeof *changed);
    progress_step("unpacking %s", name);
    git_add_merged_paths(source->repository, source->commit, &changed[0]);
    bool ok = git_export(source->repository, source->commit, tree, err);
    release_mirror(source);
    for (size_t i = 0; ok && i < source->patch_count; i++)
        ok = patch_apply(&source->patches[i], tree, cache_log(entry), &changed[i + 1], err);
    ok = ok && kept_source_add_checksums(cache_folder(entry), tree, err) &&
         compilation_run(&source->compilation, name, tree, entry, err) &&
         kept_source_add_files(cache_folder(entry), tree, err) &&
         note_unbuilt(source, changed, tree, entry, err);
    tree_remove(tree);
    return ok;
}

static Build *obtain(Source *source, int32_t layouts, Error *err)
{
    const Label key = key_of(source);
    char *name = name_of(source);
    CacheEntry *entry = cache_acquire(KIND, key.text, err);
    Build *build = NULL;
    if (entry != NULL && (cache_is_ready(entry) || compile(source, name, entry, err)))
        build = install_adopt(entry, name, err);
    release_mirror(source);
    if (build == NULL) {
        cache_release(entry);
    } else {
        str_assign(&build->source, name);
        build->unbuilt = tell_unbuilt(source, entry);
        /* The key stands for all the source, so a change to any module counts. */
        const uint64_t digest = digest_string(DIGEST_START, build->fingerprint);
        str_assign(&build->fingerprint, digest_label(digest_string(digest, key.text)).text);
        if (!layouts_add(build, key.text, layouts, err)) {
            build_free(build);
            build = NULL;
        }
    }
    return build;
}

bool source_check(const char *text, Error *err)
{
    Source source = {0};
    const SourceSpec *spec = &source.spec;
    const bool ok =
        load(text, &source, err) && (spec->is_url || find_commit(&source, FETCH_NOTHING, err));
    if (ok && !spec->is_url && str_equal(spec->ref, "HEAD") && git_is_dirty(spec->repository))
        progress_warn("the uncommitted changes in \"%s\" are not built: commit them, or give them "
                      "as a patch",
                      spec->repository);
    free_source(&source);
    return ok;
}

bool source_needs_work(const char *text, const SourceOptions *options)
{
    Error ignored;
    Source source = {0};
    bool needed = true;
    if (prepare(text, options, FETCH_NOTHING, &source, &ignored)) {
        const Label key = key_of(&source);
        char *root = cache_root();
        char *folder = str_format("%s/" KIND "/%s", root, key.text);
        needed = !cache_seems_ready(KIND, key.text) ||
                 layouts_need_work(folder, key.text, options != NULL ? options->layouts : 1);
    }
    free_source(&source);
    return needed;
}

Build *source_resolve(const char *text, const SourceOptions *options, Error *err)
{
    Source source = {0};
    Build *build = NULL;
    if (prepare(text, options, FETCH_IF_MISSING, &source, err))
        build = obtain(&source, options != NULL ? options->layouts : 1, err);
    free_source(&source);
    return build;
}

char *source_absolute(const char *text)
{
    Error ignored; /* a spec that does not parse is left for source_check() to explain */
    SourceSpec spec;
    Text absolute = {0};
    if (source_spec_parse(text, &spec, &ignored)) {
        char *place = spec.is_url ? mirror_public_url(spec.repository) : str_copy(spec.repository);
        text_addf(&absolute, "%s@%s", place, spec.commit);
        for (size_t i = 0; i < spec.patches.count; i++)
            text_addf(&absolute, "+%s", spec.patches.items[i]);
    } else {
        char *clean = redact_uris(str_copy(text));
        text_add(&absolute, clean);
    }
    return text_take(&absolute);
}
