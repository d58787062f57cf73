#include "builds/source_compile.h"

#include <string.h>
#include <unistd.h>

#include "base/cache_mutable.h"
#include "base/cpus.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "base/progress.h"
#include "builds/build_install.h"
#include "builds/kept_source.h"
#include "builds/layouts.h"
#include "builds/relink.h"
#include "builds/source_git.h"

#define ERROR_LINES 12
#define BACKEND "src/backend"
/* ccache may fill one part in this many of the cache. */
#define CCACHE_SHARE 10

extern char **environ; /* NOLINT(readability-redundant-declaration): not every libc declares it */

typedef struct {
    const Compilation *compilation;
    const char *name;
    const char *tree;
    const char *log;
    char *prefix;
    char *compiler;
    Pairs env;
    MutableEntry *ccache; /* NULL when the machine has no ccache */
} Job;

static bool is_on_path(const char *name)
{
    char *program = path_find_program(name);
    return program != NULL;
}

/* The user's own settings are left out, as some of them let ccache give stale objects. */
static bool use_ccache(Job *job, Error *err)
{
    int64_t cap = 0;
    if (!cache_size_cap(&cap, err))
        return false;
    job->ccache = cache_mutable_open("ccache", "objects", "compiled files, for the next build",
                                     MUTABLE_SHARED, err);
    if (job->ccache == NULL)
        return false;
    for (char **variable = environ; *variable != NULL; variable++) {
        char *name = str_copy_bytes(*variable, strcspn(*variable, "="));
        if (str_starts_with(name, "CCACHE_"))
            pairs_set(&job->env, name, NULL);
    }
    char *size = str_format("%sKi", number_int(number_max(cap / CCACHE_SHARE / 1024, 1)).text);
    char *check = str_format("string:%s", digest_label(job->compilation->compiler_digest).text);
    pairs_set(&job->env, "CCACHE_DIR", cache_mutable_folder(job->ccache));
    pairs_set(&job->env, "CCACHE_CONFIGPATH", "/dev/null");
    pairs_set(&job->env, "CCACHE_UMASK", "022");
    pairs_set(&job->env, "CCACHE_MAXSIZE", size);
    pairs_set(&job->env, "CCACHE_COMPILERCHECK", check);
    /* Each build has a tree of its own, whose path must not count. */
    pairs_set(&job->env, "CCACHE_BASEDIR", job->tree);
    pairs_set(&job->env, "CCACHE_NOHASHDIR", "1");
    if (strstr(job->compiler, "ccache ") == NULL)
        job->compiler = str_format("ccache %s", job->compilation->compiler);
    return true;
}

/* A parallel make goes on printing after the error, so the end of the log may not show it. */
static void quote_first_error(const char *log, Error *err)
{
    static const char *const signs[] = {"error: ", "undefined reference", "Undefined symbols"};
    Error ignored;
    Text text = {0};
    const char *first = NULL;
    const bool readable = file_read(log, 256 * MEGABYTE, &text, &ignored);
    for (size_t i = 0; readable && i < COUNT_OF(signs); i++) {
        const char *at = strstr(text_string(&text), signs[i]);
        if (at != NULL && (first == NULL || at < first))
            first = at;
    }
    if (first != NULL) {
        while (first > text.data && first[-1] != '\n')
            first--;
        const char *end = first;
        for (int32_t lines = 0; lines < ERROR_LINES && *end != '\0' && end[1] != '\0'; lines++)
            end += 1 + strcspn(end + 1, "\n");
        error_detail(err, "%.*s", (int)(end - first), first);
    }
}

/* Empties `argv`, for the next step. */
static bool run_step(const Job *job, List *argv, const char *failure, const char *cure, Error *err)
{
    const Command command = {.argv = argv,
                             .env = &job->env,
                             .without_pg_env = true,
                             .folder = job->tree,
                             .log = job->log};
    const bool ok = process_check(&command, NULL, err);
    if (!ok && err->kind != ERROR_INTERRUPTED) {
        err->kind = ERROR_INPUT;
        error_context(err, "%s", failure);
        quote_first_error(job->log, err);
        error_hint(err, "%sThe log is %s", cure, job->log);
    }
    *argv = (List){0};
    return ok;
}

/*
 * make is given the prefix, and configure is not. configure's arguments end up in pg_config.h,
 * which every file includes, so ccache would find no file unchanged.
 */
static bool configure(Job *job, Error *err)
{
    List argv = {0};
    if (job->compilation->system == BUILD_SYSTEM_MESON) {
        pairs_set(&job->env, "CC", job->compiler);
        /* Keeps the objects on the link command, and out of a response file. */
        pairs_set(&job->env, "MESON_RSP_THRESHOLD", "120000");
        list_add_each(&argv, "meson", "setup", MESON_FOLDER, NULL);
        list_add_owned(&argv, str_format("-Dprefix=%s", job->prefix));
    } else {
        list_add_each(&argv, "sh", "./configure", NULL);
        list_add_owned(&argv, str_format("CC=%s", job->compiler));
    }
    list_add_all(&argv, &job->compilation->arguments);
    progress_step("configuring %s", job->name);
    return run_step(job, &argv, "could not configure", SOURCE_TOOLS_HINT " ", err);
}

/* The start of a make or ninja command. `folder` is make's. */
static List build_tool(const Job *job, const char *folder)
{
    List argv = {0};
    if (job->compilation->system == BUILD_SYSTEM_MESON) {
        list_add_each(&argv, "ninja", "-C", MESON_FOLDER, NULL);
    } else {
        list_add_each(&argv, is_on_path("gmake") ? "gmake" : "make", "-s", "-C", folder, NULL);
        list_add_owned(&argv, str_format("prefix=%s", job->prefix));
    }
    list_add_each(&argv, "-j", number_int(cpus_usable()).text, NULL);
    return argv;
}

static bool compile_and_install(const Job *job, const char *folder, Error *err)
{
    List argv = build_tool(job, folder);
    if (!run_step(job, &argv, "could not compile", "", err))
        return false;
    argv = build_tool(job, folder);
    list_add(&argv, "install");
    return run_step(job, &argv, "could not install", "", err);
}

/* The command that links the server, or "". The server must have been installed. */
static char *link_command(const Job *job)
{
    Error ignored;
    Text output = {0};
    List lines = {0};
    List argv = build_tool(job, BACKEND);
    const bool meson = job->compilation->system == BUILD_SYSTEM_MESON;
    char *server = path_join(job->tree, BACKEND "/postgres");
    if (meson) {
        list_add_each(&argv, "-t", "commands", "-s", BACKEND "/postgres", NULL);
    } else {
        unlink(server);
        list_add_each(&argv, "-n", "postgres", NULL);
    }
    const Command command = {
        .argv = &argv, .env = &job->env, .without_pg_env = true, .folder = job->tree};
    if (process_check(&command, &output, &ignored))
        list_add_split(&lines, text_string(&output), "\n");
    const char *found = "";
    for (size_t i = 0; i < lines.count; i++) {
        if (strstr(lines.items[i], meson ? " -o " BACKEND "/postgres" : " -o postgres") != NULL)
            found = lines.items[i];
    }
    return str_copy(found);
}

/* A build that cannot be linked again is still a build, unless the cause will pass. */
static bool keep_link(const Job *job, const CacheEntry *entry, Error *err)
{
    const bool meson = job->compilation->system == BUILD_SYSTEM_MESON;
    char *command = link_command(job);
    char *folder = path_join(job->tree, meson ? MESON_FOLDER : BACKEND);
    char *kept = path_join(cache_folder(entry), LAYOUTS_KEPT_FOLDER);
    Error failure;
    bool ok = true;
    if (command[0] != '\0' && !relink_keep(command, folder, kept, &failure)) {
        ok = error_lack_of_space(&failure) == NULL;
        if (!ok)
            *err = failure;
        else if (!interrupt_pending())
            progress_note("%s has only one layout: %s%s%s", job->name, failure.message,
                          failure.detail[0] != '\0' ? "\n" : "", failure.detail);
    }
    return ok && interrupt_check(err);
}

/* make tells only the commands that it would run, so the objects are made to look old. */
static bool keep_commands(const Job *job, const CacheEntry *entry, Error *err)
{
    if (!file_is_folder(path_join(cache_folder(entry), LAYOUTS_KEPT_FOLDER)))
        return true;
    const bool meson = job->compilation->system == BUILD_SYSTEM_MESON;
    List age = {0};
    List argv = build_tool(job, BACKEND);
    Text listing = {0};
    list_add_each(&age, "find", "src", "-name", "*.o", "-exec", "touch", "-t", "198001010000", "{}",
                  "+", NULL);
    if (meson)
        list_add_each(&argv, "-t", "commands", BACKEND "/postgres", NULL);
    else
        list_add_each(&argv, "-j", "1", "-n", "-w", "-k", NULL);
    const Command command = {
        .argv = &argv, .env = &job->env, .without_pg_env = true, .folder = job->tree};
    int32_t status = 0; /* a file whose command is missing is only not traced */
    return (meson || source_run_in(job->tree, &age, NULL, err)) &&
           process_run(&command, &listing, &status, err) &&
           kept_source_add_commands(cache_folder(entry), job->tree, meson ? MESON_FOLDER : BACKEND,
                                    text_string(&listing), err);
}

bool compilation_run(const Compilation *compilation, const char *name, const char *tree,
                     const CacheEntry *entry, Error *err)
{
    Job job = {.compilation = compilation,
               .name = name,
               .tree = tree,
               .log = cache_log(entry),
               .prefix = path_join(cache_folder(entry), INSTALL_FOLDER),
               .compiler = str_copy(compilation->compiler),
               .env = source_environment()};
    char *contrib = path_join(tree, "contrib/Makefile");
    const bool contrib_apart = compilation->system == BUILD_SYSTEM_MAKE && file_exists(contrib);
    bool ok = (!is_on_path("ccache") || use_ccache(&job, err)) && configure(&job, err);
    if (ok)
        progress_step("compiling %s, which may take a few minutes", name);
    ok = ok && compile_and_install(&job, ".", err) &&
         (!contrib_apart || compile_and_install(&job, "contrib", err)) &&
         keep_link(&job, entry, err) && keep_commands(&job, entry, err);
    cache_mutable_close(job.ccache);
    return ok;
}
