#include "builds/source.h"

#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/progress.h"
#include "base/tree.h"
#include "builds/build_install.h"
#include "builds/patch.h"
#include "builds/source_git.h"
#include "builds/source_compile.h"
#include "builds/source_spec.h"

#define KIND "builds"

typedef struct {
    SourceSpec spec;
    Patch *patches;
    size_t patch_count;
    Compilation compilation;
} Source;

static bool load(const char *text, Source *source, Error *err)
{
    const SourceSpec *spec = &source->spec;
    if (!source_spec_parse(text, &source->spec, err))
        return false;
    if (!git_has_file(spec->repository, spec->commit, "configure"))
        return FAIL_HINT(err, ERROR_INPUT, "Give a clone of PostgreSQL.",
                         "%s in \"%s\" has no configure script", spec->ref, spec->repository);
    bool ok = true;
    for (size_t i = 0; ok && i < spec->patches.count; i++) {
        Patch *patch = MEM_PUSH(source->patches, source->patch_count);
        ok = patch_read(spec->patches.items[i], patch, err);
    }
    return ok;
}

static void free_source(Source *source)
{
    for (size_t i = 0; i < source->patch_count; i++)
        patch_free(&source->patches[i]);
    free(source->patches);
    compilation_free(&source->compilation);
    source_spec_free(&source->spec);
}

/* No path or name is in the key, so another clone or a renamed patch finds the same build. */
static Label key_of(const Source *source)
{
    uint64_t digest = digest_string(source->compilation.digest, source->spec.commit);
    for (size_t i = 0; i < source->patch_count; i++) {
        if (source->patches[i].format != PATCH_COVER_LETTER)
            digest = digest_string(digest, source->patches[i].text);
    }
    return digest_label(digest);
}

static char *name_of(const Source *source)
{
    Text name = {0};
    text_addf(&name, "%.12s", source->spec.commit);
    for (size_t i = 0; i < source->patch_count; i++) {
        if (source->patches[i].format != PATCH_COVER_LETTER)
            text_addf(&name, " + %s", source->patches[i].name);
    }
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
    free(tree);
    return NULL;
}

static bool compile(const Source *source, const char *name, const CacheEntry *entry, Error *err)
{
    const SourceSpec *spec = &source->spec;
    char *tree = make_tree(entry, err);
    if (tree == NULL)
        return false;
    char *prefix = path_join(cache_folder(entry), INSTALL_FOLDER);
    progress_step("unpacking %s", name);
    bool ok = git_export(spec->repository, spec->commit, tree, err);
    for (size_t i = 0; ok && i < source->patch_count; i++)
        ok = patch_apply(&source->patches[i], tree, cache_log(entry), err);
    ok = ok && compilation_run(&source->compilation, name, tree, prefix, cache_log(entry), err);
    tree_remove(tree);
    free(prefix);
    free(tree);
    return ok;
}

static Build *obtain(const Source *source, Error *err)
{
    char *name = name_of(source);
    CacheEntry *entry = cache_acquire(KIND, key_of(source).text, err);
    Build *build = NULL;
    if (entry != NULL && (cache_is_ready(entry) || compile(source, name, entry, err)))
        build = install_adopt(entry, name, err);
    if (build != NULL)
        str_assign(&build->source, name);
    else
        cache_release(entry);
    free(name);
    return build;
}

bool source_check(const char *text, Error *err)
{
    Source source = {0};
    const bool ok = load(text, &source, err);
    const SourceSpec *spec = &source.spec;
    if (ok && str_equal(spec->ref, "HEAD") && git_is_dirty(spec->repository))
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
    const bool ready = load(text, &source, &ignored) &&
                       compilation_prepare(options, &source.compilation, &ignored) &&
                       cache_seems_ready(KIND, key_of(&source).text);
    free_source(&source);
    return !ready;
}

Build *source_resolve(const char *text, const SourceOptions *options, Error *err)
{
    Source source = {0};
    Build *build = NULL;
    if (load(text, &source, err) && compilation_prepare(options, &source.compilation, err))
        build = obtain(&source, err);
    free_source(&source);
    return build;
}

char *source_absolute(const char *text)
{
    Error ignored; /* a spec that does not parse is left for source_check() to explain */
    SourceSpec spec;
    Text absolute = {0};
    if (source_spec_parse(text, &spec, &ignored)) {
        text_addf(&absolute, "%s@%s", spec.repository, spec.commit);
        for (size_t i = 0; i < spec.patches.count; i++)
            text_addf(&absolute, "+%s", spec.patches.items[i]);
    } else {
        text_add(&absolute, text);
    }
    source_spec_free(&spec);
    return text_take(&absolute);
}
