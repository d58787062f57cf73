/* Finds installed programs. */
#include "builds/build_install.h"

#include <glob.h>
#include <limits.h>
#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/process.h"

static bool has_program(const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    return file_is_program(path);
}

char *install_real_folder(const char *bindir, const char *program)
{
    char real[PATH_MAX];
    char *path = path_join(bindir, program);
    return path_folder(realpath(path, real) != NULL ? real : path);
}

/* A folder of links, such as Homebrew's bin, gives the one they lead to. A wrapper's stays. */
static char *if_server(const char *folder)
{
    char real[PATH_MAX];
    if (!has_program(folder, "postgres") || !has_program(folder, "initdb") ||
        realpath(folder, real) == NULL)
        return NULL;
    char *server = install_real_folder(folder, "postgres");
    char *initdb = install_real_folder(folder, "initdb");
    const bool together = str_equal(server, initdb) && has_program(server, "postgres") &&
                          has_program(server, "initdb");
    return str_copy(together ? server : real);
}

/* Debian's /usr/bin/pg_config, for one, stands far from the server that it describes. */
static char *through_pg_config(const char *program)
{
    Error ignored;
    List argv = {0};
    Text output = {0};
    char *found = NULL;
    list_add_each(&argv, program, "--bindir", NULL);
    if (file_is_program(program) && process_check(&(Command){.argv = &argv}, &output, &ignored)) {
        char *named = str_trimmed(text_string(&output));
        found = named[0] == '/' ? if_server(named) : NULL;
    }
    return found;
}

static char *in_folder(const char *folder)
{
    char *found = if_server(folder);
    char *program = path_join(folder, "pg_config");
    /* Half a build must not pass for the whole one that its pg_config names. */
    if (found == NULL && !has_program(folder, "postgres"))
        found = through_pg_config(program);
    return found;
}

static char *search(const char *path)
{
    const bool is_folder = file_is_folder(path);
    const char *name = path_name(path);
    if (!is_folder && !str_equal(name, "pg_config") && !str_equal(name, "postgres"))
        return strstr(name, "pg_config") != NULL ? through_pg_config(path) : NULL;
    char *folder = is_folder ? path_join(path, "bin") : path_folder(path);
    char *found = in_folder(folder);
    return found == NULL && is_folder ? in_folder(path) : found;
}

char *install_bindir(const char *path, Error *err)
{
    char *absolute = path_absolute(path);
    const bool exists = path[0] != '\0' && file_exists(absolute);
    char *found = exists ? search(absolute) : NULL;
    char *configure = path_join(absolute, "configure");
    if (found == NULL) {
        if (exists)
            error_set(err, ERROR_INPUT, "\"%s\" does not lead to postgres and initdb", path);
        else
            error_set(err, ERROR_INPUT, "\"%s\" does not exist", path);
        if (exists && file_exists(configure))
            error_hint(err, "That is a source tree: build it with git:%s@HEAD.", path);
        else
            error_hint(err, "Give an install prefix, its bin folder or its pg_config; or "
                            "release:N, git:REPO@REF or postgresql://...");
    }
    return found;
}

char *install_version(const char *bindir, const char *program, Error *err)
{
    static const char landmark[] = "(PostgreSQL) ";
    List argv = {0};
    Text output = {0};
    char *version = NULL;
    list_add_owned(&argv, path_join(bindir, program));
    list_add(&argv, "--version");
    if (process_check(&(Command){.argv = &argv, .without_pg_env = true}, &output, err)) {
        const char *at = strstr(text_string(&output), landmark);
        at = at != NULL ? at + strlen(landmark) : "";
        if (install_major(at) > 0) {
            version = str_copy_bytes(at, strcspn(at, " \r\n"));
        } else {
            error_set(err, ERROR_INPUT, "it gave no PostgreSQL version");
            error_detail(err, "%s", text_string(&output));
        }
    }
    if (version == NULL && err->kind != ERROR_INTERRUPTED) {
        err->kind = ERROR_INPUT;
        error_context(err, "\"%s\" does not work", argv.items[0]);
        error_hint(err, "Try it with --version, and install that build again if it fails.");
    }
    return version;
}

int32_t install_major(const char *version)
{
    const int64_t major = strtol(version, NULL, 10);
    return major > 0 && major < 1000 ? (int32_t)major : 0;
}

bool install_check(const char *bindir, Error *err)
{
    char *version = install_version(bindir, "postgres", err);
    const bool ok = version != NULL && install_major(version) >= BUILD_OLDEST_MAJOR;
    if (version != NULL && !ok) {
        error_set(err, ERROR_INPUT, "PostgreSQL %s in \"%s\" is too old", version, bindir);
        error_hint(err, "Use %d or later, which has hash partitioning.", BUILD_OLDEST_MAJOR);
    }
    return ok;
}

static int32_t major_in_path(const char *path)
{
    return install_major(path + strcspn(path, "0123456789"));
}

static int compare_newest_first(const void *a, const void *b)
{
    const char *first = *(char *const *)a;
    const char *second = *(char *const *)b;
    const int32_t order = major_in_path(second) - major_in_path(first);
    return order != 0 ? order : strcmp(first, second);
}

void install_add_packaged(List *bindirs)
{
    static const char *const patterns[] = {
        "/usr/lib/postgresql/*/bin",                          /* Debian, Ubuntu */
        "/usr/pgsql-*/bin",                                   /* RHEL, Fedora */
        "/usr/lib/postgresql[0-9]*/bin",                      /* SUSE */
        "/usr/libexec/postgresql[0-9]*",                      /* Alpine */
        "/opt/homebrew/opt/postgresql*/bin",                  /* Homebrew */
        "/usr/local/opt/postgresql*/bin",                     /* Homebrew on Intel */
        "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",     /* Homebrew on Linux */
        "/opt/local/lib/postgresql*/bin",                     /* MacPorts */
        "/Applications/Postgres.app/Contents/Versions/*/bin", /* Postgres.app */
        "/usr/local/pgsql/bin",                               /* configure's default */
        "/usr/local/bin",                                     /* FreeBSD */
    };
    List found = {0};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        glob_t matches;
        if (glob(patterns[i], 0, NULL, &matches) != 0)
            continue;
        for (size_t m = 0; m < matches.gl_pathc; m++)
            list_add(&found, matches.gl_pathv[m]);
        globfree(&matches);
    }
    if (found.count > 1)
        qsort(found.items, found.count, sizeof(char *), compare_newest_first);
    list_add_all(bindirs, &found);
}

void install_add_servers(List *bindirs)
{
    const char *path = getenv("PATH");
    List folders = {0};
    list_add_split(&folders, path != NULL ? path : "", ":");
    install_add_packaged(&folders);
    for (size_t i = 0; i < folders.count; i++) {
        char *bindir = in_folder(folders.items[i]);
        if (bindir != NULL && !list_has(bindirs, bindir))
            list_add(bindirs, bindir);
    }
}

static char *newest_client(const char *name)
{
    List folders = {0};
    char *on_path = path_find_program(name);
    install_add_packaged(&folders);
    if (on_path != NULL)
        list_add_owned(&folders, path_folder(on_path));
    char *best = NULL;
    int32_t best_major = 0;
    for (size_t i = 0; i < folders.count; i++) {
        Error ignored;
        if (!has_program(folders.items[i], name))
            continue;
        char *version = install_version(folders.items[i], name, &ignored);
        if (version != NULL && install_major(version) > best_major) {
            best_major = install_major(version);
            best = path_join(folders.items[i], name);
        }
    }
    return best;
}

char *build_find_client(const Build *build, const char *name)
{
    if (build != NULL && has_program(build->bindir, name))
        return path_join(build->bindir, name);
    return newest_client(name);
}
