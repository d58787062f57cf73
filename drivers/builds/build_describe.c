/* Learns what an installed build is. */
#include "builds/build_install.h"

#include <limits.h>
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/process.h"
#include "builds/data_format.h"

/* Gives nothing unless this pg_config is of the server's version. */
static Pairs ask_pg_config(const char *bindir, const char *version)
{
    Error ignored;
    List argv = {0};
    List lines = {0};
    Text output = {0};
    Pairs answers = {0};
    list_add_owned(&argv, path_join(bindir, "pg_config"));
    if (process_check(&(Command){.argv = &argv}, &output, &ignored))
        list_add_split(&lines, text_string(&output), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *equals = strstr(lines.items[i], " = ");
        if (equals == NULL)
            continue;
        *equals = '\0';
        char *value = str_trimmed(equals + 3);
        pairs_set(&answers, lines.items[i], value);
    }
    const char *own = pairs_get(&answers, "VERSION");
    return own != NULL && strstr(own, version) != NULL ? answers : (Pairs){0};
}

/* For a build without pg_config: the first of the usual places that holds `landmark`. */
static char *guess_folder(const char *bindir, int32_t major, const char *top, const char *landmark)
{
    List places = {0};
    list_add_owned(&places, str_format("%s/../%s/postgresql", bindir, top));
    list_add_owned(&places, str_format("%s/../%s/pgsql", bindir, top));
    list_add_owned(&places, str_format("%s/../%s", bindir, top));
    list_add_owned(&places, str_format("%s/../../../../%s/postgresql/%d", bindir, top, major));
    char real[PATH_MAX];
    bool found = false;
    for (size_t i = 0; !found && i < places.count; i++) {
        char *path = path_join(places.items[i], landmark);
        found = file_exists(path) && realpath(places.items[i], real) != NULL;
    }
    return str_copy(found ? real : "");
}

static void guess_folders(Build *build, const char *bindir)
{
    build->sharedir = guess_folder(bindir, build->major, "share", "postgres.bki");
    build->pkglibdir = guess_folder(bindir, build->major, "lib", "plpgsql.so");
    if (build->pkglibdir[0] == '\0')
        build->pkglibdir = guess_folder(bindir, build->major, "lib", "plpgsql.dylib");
    char *prefix = path_folder(bindir);
    build->libdir = path_join(prefix, "lib");
    if (!file_is_folder(build->libdir))
        build->libdir[0] = '\0';
}

static char *answer(const Pairs *answers, const char *name)
{
    const char *value = pairs_get(answers, name);
    return str_copy(value != NULL ? value : "");
}

/* Takes each file in once, however many names lead to it. A missing one adds nothing. */
static bool take_in(uint64_t *digest, List *seen, const char *folder, const char *name, Error *err)
{
    char real[PATH_MAX];
    char *path = path_join(folder, name);
    const bool wanted = folder[0] != '\0' && realpath(path, real) != NULL && !list_has(seen, real);
    if (!wanted)
        return true;
    list_add(seen, real);
    *digest = digest_string(*digest, name);
    return digest_file(digest, real, err);
}

/* By content, so that a copy or the same install made again keeps its cached tables. */
static bool take_fingerprint(Build *build, const List *bindirs, Error *err)
{
    uint64_t digest = digest_string(DIGEST_START, build->version);
    List seen = {0};
    List shared = {0};
    bool ok = !file_is_folder(build->sharedir) || file_list(build->sharedir, &shared, err);
    for (size_t i = 0; ok && i < bindirs->count; i++)
        ok = take_in(&digest, &seen, bindirs->items[i], "postgres", err) &&
             take_in(&digest, &seen, bindirs->items[i], "initdb", err);
    for (size_t i = 0; ok && i < shared.count; i++) {
        const char *name = shared.items[i];
        if (str_starts_with(name, "postgres") || str_ends_with(name, ".sql") ||
            str_ends_with(name, ".conf.sample")) {
            char *path = path_join(build->sharedir, name);
            ok = file_is_folder(path) || take_in(&digest, &seen, build->sharedir, name, err);
        }
    }
    ok = ok && take_in(&digest, &seen, build->pkglibdir, "plpgsql.so", err) &&
         take_in(&digest, &seen, build->pkglibdir, "plpgsql.dylib", err);
    build->fingerprint = str_copy(digest_label(digest).text);
    return ok;
}

/* Early meson builds leave -O out of their flags. They also record no arguments of configure. */
static const char *is_optimised(const Build *build)
{
    List flags = {0};
    list_add_split(&flags, build->cflags, " ");
    const char *verdict = flags.count > 0 && build->configure[0] != '\0' ? "no" : "";
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        if (str_starts_with(flag, "-O"))
            verdict = str_equal(flag, "-O0") || str_equal(flag, "-Og") ? "no" : "yes";
    }
    return verdict;
}

static bool take_data_format(Build *build, const Pairs *answers, const char *behind, Error *err)
{
    char *includedir = answer(answers, "INCLUDEDIR-SERVER");
    const char *bindir = pairs_get(answers, "BINDIR");
    char *initdb = path_join(bindir != NULL ? bindir : behind, "initdb");
    if (!file_exists(initdb))
        initdb = path_join(build->bindir, "initdb");
    build->data_format = data_format_of(build->major, build->sharedir, includedir, initdb, err);
    return build->data_format != NULL;
}

static bool describe(Build *build, Error *err)
{
    char *behind = install_real_folder(build->bindir, "initdb");
    Pairs answers = ask_pg_config(build->bindir, build->version);
    if (answers.count == 0)
        answers = ask_pg_config(behind, build->version);
    if (answers.count == 0) {
        guess_folders(build, behind);
    } else {
        build->sharedir = answer(&answers, "SHAREDIR");
        build->pkglibdir = answer(&answers, "PKGLIBDIR");
        build->libdir = answer(&answers, "LIBDIR");
    }
    build->configure = answer(&answers, "CONFIGURE");
    build->cflags = answer(&answers, "CFLAGS");
    build->cc = answer(&answers, "CC");
    build->optimised = str_copy(is_optimised(build));
    build->source = str_copy("");
    build->unbuilt = str_copy("");
    build->layout_count = 1;

    /* When postgres is a wrapper script, the server that it starts counts too. */
    List bindirs = {0};
    list_add_each(&bindirs, build->bindir, behind, NULL);
    list_add_owned(&bindirs, answer(&answers, "BINDIR"));
    return take_fingerprint(build, &bindirs, err) && take_data_format(build, &answers, behind, err);
}

Build *install_describe(const char *path, Error *err)
{
    Build *build = mem_alloc(1, sizeof *build);
    build->bindir = install_bindir(path, err);
    if (build->bindir != NULL && install_check(build->bindir, err))
        build->version = install_version(build->bindir, "postgres", err);
    if (build->version != NULL) {
        build->major = install_major(build->version);
        if (describe(build, err))
            return build;
    }
    build_free(build);
    return NULL;
}

static bool publish(CacheEntry *entry, const Build *build, const char *origin, Error *err)
{
    /* The servers may run as another user, and the installer heeded our umask. */
    List argv = {0};
    list_add_each(&argv, "chmod", "-R", "a+rX", cache_folder(entry), NULL);
    char *description = str_format("PostgreSQL %s from %s", build->version, origin);
    const bool ok = process_check(&(Command){.argv = &argv}, NULL, err) &&
                    cache_publish(entry, description, NULL, err);
    return ok;
}

Build *install_adopt(CacheEntry *entry, const char *origin, Error *err)
{
    char *prefix = path_join(cache_folder(entry), INSTALL_FOLDER);
    Build *build = install_describe(prefix, err);
    if (build == NULL || (!cache_is_ready(entry) && !publish(entry, build, origin, err))) {
        build_free(build);
        return NULL;
    }
    build->entry = entry;
    return build;
}

bool install_move_to(Build *build, CacheEntry *entry, const char *origin, Error *err)
{
    const Build *copy = install_adopt(entry, origin, err);
    if (copy == NULL)
        return false;
    build->bindir = copy->bindir;
    build->libdir = copy->libdir;
    build->pkglibdir = copy->pkglibdir;
    build->sharedir = copy->sharedir;
    return true;
}

void build_free(Build *build)
{
    if (build == NULL)
        return;
    cache_release(build->traced_entry);
    cache_release(build->layouts_entry);
    cache_release(build->entry);
}
