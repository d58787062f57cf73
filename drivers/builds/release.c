#include "builds/release.h"

#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/process.h"
#include "base/progress.h"
#include "builds/build_install.h"

#define KIND "releases"
#define DIGITS "0123456789"

static bool is_release_number(const char *text)
{
    const size_t major = strspn(text, DIGITS);
    const size_t minor = text[major] == '.' ? strspn(text + major + 1, DIGITS) : 0;
    return major > 0 && major <= 3 && minor <= 3 && text[0] != '0' &&
           text[major + (minor > 0 ? minor + 1 : 0)] == '\0';
}

/* 17 takes 17.4 but not 17devel, and 17.1 does not take 17.10. */
static bool satisfies(const char *version, const char *wanted)
{
    return is_release_number(version) && str_starts_with(version, wanted) &&
           (version[strlen(wanted)] == '\0' || version[strlen(wanted)] == '.');
}

static char *find_installed(const char *wanted)
{
    List bindirs = {0};
    char *found = NULL;
    install_add_servers(&bindirs);
    for (size_t i = 0; found == NULL && i < bindirs.count; i++) {
        Error ignored;
        char *version = install_version(bindirs.items[i], "postgres", &ignored);
        if (version != NULL && satisfies(version, wanted))
            found = str_copy(bindirs.items[i]);
    }
    return found;
}

static char *find_fetcher(const char *wanted, Error *err)
{
    static const char *const names[] = {"micromamba", "mamba", "conda"};
    /* A shell's hook makes these commands functions, and leaves their paths here. */
    static const char *const variables[] = {"MAMBA_EXE", "CONDA_EXE"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *program = path_find_program(names[i]);
        if (program != NULL)
            return program;
    }
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *program = getenv(variables[i]);
        if (program != NULL && file_is_program(program))
            return str_copy(program);
    }
    error_set(err, ERROR_INPUT, "PostgreSQL %s is not installed, and nothing here can fetch it",
              wanted);
    error_hint(err, "Install micromamba, mamba or conda, or give the path of such a build.");
    return NULL;
}

static bool check_number(const char *wanted, Error *err)
{
    if (!is_release_number(wanted))
        return FAIL_HINT(err, ERROR_INPUT, "Write it as release:12 or release:17.4.",
                         "\"release:%s\" names no release", wanted);
    if (install_major(wanted) >= BUILD_OLDEST_MAJOR)
        return true;
    error_set(err, ERROR_INPUT, "release:%s is too old", wanted);
    error_hint(err, "Use %d or later, which has hash partitioning.", BUILD_OLDEST_MAJOR);
    return false;
}

bool release_needs_work(const char *wanted)
{
    if (!is_release_number(wanted) || cache_seems_ready(KIND, wanted))
        return false;
    char *installed = find_installed(wanted);
    return installed == NULL;
}

bool release_check(const char *wanted, Error *err)
{
    if (!check_number(wanted, err))
        return false;
    if (!release_needs_work(wanted))
        return true;
    char *fetcher = find_fetcher(wanted, err);
    return fetcher != NULL;
}

static bool check_fetched(const CacheEntry *entry, const char *wanted, Error *err)
{
    char *bindir = path_join(cache_folder(entry), INSTALL_FOLDER "/bin");
    char *version = install_version(bindir, "postgres", err);
    return version != NULL && (satisfies(version, wanted) ||
                               FAIL(err, ERROR_INPUT, "the package holds PostgreSQL %s", version));
}

static bool fetch(const CacheEntry *entry, const char *wanted, Error *err)
{
    char *fetcher = find_fetcher(wanted, err);
    if (fetcher == NULL)
        return false;
    progress_step("fetching PostgreSQL %s from conda-forge with %s", wanted, path_name(fetcher));
    List argv = {0};
    list_add_owned(&argv, fetcher);
    list_add_each(&argv, "create", "--yes", "--override-channels", "--channel", "conda-forge",
                  "--prefix", NULL);
    list_add_owned(&argv, path_join(cache_folder(entry), INSTALL_FOLDER));
    list_add_owned(&argv, str_format("postgresql=%s", wanted));
    list_add(&argv, "tzdata"); /* 11 and 12 do not ask for it, and then know no time zone */
    const bool ok = process_check(&(Command){.argv = &argv, .log = cache_log(entry)}, NULL, err) &&
                    check_fetched(entry, wanted, err);
    if (!ok && err->kind != ERROR_INTERRUPTED) {
        err->kind = ERROR_INPUT;
        error_context(err, "could not fetch PostgreSQL %s from conda-forge", wanted);
        error_hint(err, "Check the network, and that this release exists. The log is %s",
                   cache_log(entry));
    }
    return ok;
}

Build *release_resolve(const char *wanted, Error *err)
{
    if (!check_number(wanted, err))
        return NULL;
    Build *build = NULL;
    char *installed = find_installed(wanted);
    if (installed != NULL) {
        build = install_describe(installed, err);
        return build;
    }
    CacheEntry *entry = cache_acquire(KIND, wanted, err);
    if (entry != NULL && (cache_is_ready(entry) || fetch(entry, wanted, err)))
        build = install_adopt(entry, "conda-forge", err);
    if (build == NULL)
        cache_release(entry);
    return build;
}
