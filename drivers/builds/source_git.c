#include "builds/source_git.h"

#include <stdarg.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"

Pairs source_environment(void)
{
    static const char unwanted[] =
        /* A hook or `git bisect run` sets these, and they outrank the working directory. */
        "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY GIT_PREFIX "
        /* PostgreSQL skips its generated headers when it seems to be inside another make. */
        "MAKELEVEL MAKEFLAGS GNUMAKEFLAGS MFLAGS MAKEFILES MAKEOVERRIDES DESTDIR "
        /* These would change a build and not its key in the cache. */
        "CC CFLAGS CPPFLAGS CXXFLAGS LDFLAGS LDFLAGS_EX LDFLAGS_SL LIBS COPT CUSTOM_COPT PROFILE "
        "CONFIG_SITE TAR_OPTIONS GZIP";
    List names = {0};
    Pairs env = {0};
    list_add_split(&names, unwanted, " ");
    for (size_t i = 0; i < names.count; i++)
        pairs_set(&env, names.items[i], NULL);
    pairs_set(&env, "LC_ALL", "C");
    pairs_set(&env, "GIT_OPTIONAL_LOCKS", "0"); /* or `git status` rewrites the user's index */
    list_free(&names);
    return env;
}

/* Runs the words up to a NULL as a command. */
static bool run_in(const char *folder, Text *output, Error *err, ...) __attribute__((sentinel));
static bool run_in(const char *folder, Text *output, Error *err, ...)
{
    List argv = {0};
    va_list words;
    va_start(words, err);
    for (const char *word = va_arg(words, const char *); word; word = va_arg(words, const char *))
        list_add(&argv, word);
    va_end(words);
    Pairs env = source_environment();
    const Command command = {.argv = &argv, .env = &env, .folder = folder};
    const bool ok = process_check(&command, output, err);
    pairs_free(&env);
    list_free(&argv);
    return ok;
}

/* Warnings come before the answer. */
static char *last_line(const Text *output)
{
    List lines = {0};
    list_add_split(&lines, text_string(output), "\n");
    char *line = str_copy(lines.count > 0 ? lines.items[lines.count - 1] : "");
    list_free(&lines);
    return line;
}

static char *git_folder_of(const char *repository, Error *err)
{
    Text output = {0};
    char *folder = NULL;
    if (run_in(repository, &output, err, "git", "rev-parse", "--absolute-git-dir", NULL)) {
        folder = last_line(&output);
    } else if (err->kind != ERROR_INTERRUPTED) {
        err->kind = ERROR_INPUT;
        error_context(err, "could not read \"%s\" as a git repository", repository);
        error_hint(err, "Source builds need git, and a clone of PostgreSQL. For an unpacked "
                        "tarball, run `git init`, `git add -f .` and `git commit` in it.");
    }
    text_free(&output);
    return folder;
}

char *git_commit_of(const char *repository, const char *ref, Error *err)
{
    Text output = {0};
    char *peeled = str_format("%s^{commit}", ref);
    char *commit = NULL;
    if (ref[0] != '-' && ref[0] != '^' &&
        run_in(repository, &output, err, "git", "rev-parse", "--verify", "--quiet", peeled, NULL)) {
        commit = last_line(&output);
    } else {
        char *folder = git_folder_of(repository, err);
        if (folder != NULL) {
            error_set(err, ERROR_INPUT, "\"%s\" is no commit in \"%s\"", ref, repository);
            error_hint(err, "Give a branch, tag or commit, after `git fetch` if it is new.");
        }
        free(folder);
    }
    free(peeled);
    text_free(&output);
    return commit;
}

bool git_has_file(const char *repository, const char *commit, const char *name)
{
    Error ignored;
    char *object = str_format("%s:%s", commit, name);
    const bool found = run_in(repository, NULL, &ignored, "git", "cat-file", "-e", object, NULL);
    free(object);
    return found;
}

bool git_is_dirty(const char *repository)
{
    Error ignored;
    Text output = {0};
    const bool dirty = run_in(repository, &output, &ignored, "git", "status", "--porcelain",
                              "--untracked-files=no", NULL) &&
                       output.length > 0;
    text_free(&output);
    return dirty;
}

/*
 * An archive works alike from a shallow clone, a worktree or a bare repository. The tree gets a
 * repository of its own, because `git apply` skips files in silence inside someone else's.
 */
bool git_export(const char *repository, const char *commit, const char *tree, Error *err)
{
    char *folder = git_folder_of(repository, err);
    char *archive = path_join(tree, "partbench-source.tar");
    const bool ok = folder != NULL &&
                    run_in(tree, NULL, err, "git", "--git-dir", folder, "-c", "core.autocrlf=false",
                           "archive", "--format=tar", "-o", archive, commit, NULL) &&
                    run_in(tree, NULL, err, "tar", "-xf", path_name(archive), NULL) &&
                    run_in(tree, NULL, err, "git", "init", "--quiet", "--template=", NULL);
    unlink(archive);
    free(archive);
    free(folder);
    return ok;
}
