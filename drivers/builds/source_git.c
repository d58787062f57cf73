#include "builds/source_git.h"

#include <stdarg.h>
#include <unistd.h>

#include "base/file.h"
#include "base/redact.h"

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
    pairs_set(&env, "GIT_OPTIONAL_LOCKS", "0");  /* or `git status` rewrites the user's index */
    pairs_set(&env, "GIT_TERMINAL_PROMPT", "0"); /* a child of ours cannot read the terminal */
    return env;
}

bool source_run_in(const char *folder, const List *argv, Text *output, Error *err)
{
    Pairs env = source_environment();
    const bool ok =
        process_check(&(Command){.argv = argv, .env = &env, .folder = folder}, output, err);
    return ok;
}

bool git_run(const char *folder, Text *output, Error *err, ...)
{
    List argv = {0};
    list_add(&argv, "git");
    va_list words;
    va_start(words, err);
    for (const char *word = va_arg(words, const char *); word; word = va_arg(words, const char *))
        list_add(&argv, word);
    va_end(words);
    return source_run_in(folder, &argv, output, err);
}

/* Warnings come before the answer. */
static char *last_line(const Text *output)
{
    List lines = {0};
    list_add_split(&lines, text_string(output), "\n");
    return str_copy(lines.count > 0 ? lines.items[lines.count - 1] : "");
}

char *git_folder_of(const char *repository, Error *err)
{
    Text output = {0};
    char *folder = NULL;
    if (git_run(repository, &output, err, "rev-parse", "--absolute-git-dir", NULL)) {
        folder = last_line(&output);
    } else if (err->kind != ERROR_INTERRUPTED) {
        err->kind = ERROR_INPUT;
        error_context(err, "could not read \"%s\" as a git repository", repository);
        error_hint(err, "Source builds need git, and a clone of PostgreSQL. For an unpacked "
                        "tarball, run `git init`, `git add -f .` and `git commit` in it.");
    }
    return folder;
}

char *git_commit_of(const char *repository, const char *ref, Error *err)
{
    Text output = {0};
    char *peeled = str_format("%s^{commit}", ref);
    char *commit = NULL;
    if (ref[0] != '-' && ref[0] != '^' &&
        git_run(repository, &output, err, "rev-parse", "--verify", "--quiet", peeled, NULL)) {
        commit = last_line(&output);
    } else {
        char *folder = git_folder_of(repository, err);
        if (folder != NULL) {
            error_set(err, ERROR_INPUT, "\"%s\" is no commit in \"%s\"", ref, repository);
            error_hint(err, "Give a branch, tag or commit, after `git fetch` if it is new.");
        }
    }
    return commit;
}

/* Looks at no file's content, which a blobless clone would fetch. */
bool git_has_file(const char *repository, const char *commit, const char *name)
{
    Error ignored;
    Text output = {0};
    const bool ok = git_run(repository, &output, &ignored, "ls-tree", "--full-tree", "--name-only",
                            commit, name, NULL);
    char *line = last_line(&output);
    return ok && str_equal(line, name);
}

void git_add_merged_paths(const char *repository, const char *commit, List *paths)
{
    Error ignored;
    Text output = {0};
    char *first = str_format("%s^1", commit);
    char *second = str_format("%s^2", commit);
    if (git_run(repository, NULL, &ignored, "rev-parse", "--verify", "--quiet", second, NULL) &&
        git_run(repository, &output, &ignored, "diff-tree", "-r", "--name-only", first, commit,
                NULL))
        list_add_split(paths, text_string(&output), "\n");
}

bool git_is_dirty(const char *repository)
{
    Error ignored;
    Text output = {0};
    return git_run(repository, &output, &ignored, "status", "--porcelain", "--untracked-files=no",
                   "--no-renames", NULL) &&
           output.length > 0;
}

/* The URL from which a partial clone gets the objects that it lacks, or NULL. */
static char *promisor_url(const char *repository)
{
    Error ignored;
    Text output = {0};
    char *url = NULL;
    if (git_run(repository, &output, &ignored, "config", "--get-regexp", "^remote\\..*\\.promisor$",
                "true", NULL)) {
        char *line = last_line(&output);
        char *key = str_replaced(line, ".promisor true", ".url");
        if (git_run(repository, &output, &ignored, "config", "--get", key, NULL))
            url = last_line(&output);
    }
    return url;
}

/*
 * The tree's own repository borrows the clone's objects, and fetches the missing ones for itself,
 * all at once. The URL may hold a password, so it is in no file.
 */
static bool check_out_partial(const char *repository, const char *url, const char *commit,
                              const char *tree, Error *err)
{
    Text output = {0};
    char *alternates = path_join(tree, ".git/objects/info/alternates");
    char *remote = str_format("remote.origin.url=%s", url);
    bool ok = git_run(repository, &output, err, "rev-parse", "--git-path", "objects", NULL);
    char *path = last_line(&output);
    char *objects = path[0] == '/' ? str_copy(path) : path_join(repository, path);
    ok = ok && file_write_string(alternates, objects, err);
    if (ok && !git_run(tree, NULL, err, "-c", remote, "-c", "remote.origin.promisor=true", "-c",
                       "core.autocrlf=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
                       "read-tree", "--reset", "-u", commit, NULL)) {
        char *detail = redact_uris(str_copy(err->detail));
        error_context(err, "could not fetch the files that the partial clone lacks");
        error_detail(err, "%s", detail);
        ok = false;
    }
    return ok;
}

/* An archive works alike from a shallow clone, a worktree or a bare repository. */
static bool unpack_archive(const char *repository, const char *commit, const char *tree, Error *err)
{
    List tar = {0};
    char *folder = git_folder_of(repository, err);
    char *archive = path_join(tree, "partbench-source.tar");
    list_add_each(&tar, "tar", "-xf", path_name(archive), NULL);
    const bool ok = folder != NULL &&
                    git_run(tree, NULL, err, "--git-dir", folder, "-c", "core.autocrlf=false",
                            "archive", "--format=tar", "-o", archive, commit, NULL) &&
                    source_run_in(tree, &tar, NULL, err);
    unlink(archive);
    return ok;
}

/* The tree gets a repository of its own, as `git apply` skips files in silence inside another. */
bool git_export(const char *repository, const char *commit, const char *tree, Error *err)
{
    char *url = promisor_url(repository);
    return git_run(tree, NULL, err, "init", "--quiet", "--template=", NULL) &&
           (url != NULL ? check_out_partial(repository, url, commit, tree, err)
                        : unpack_archive(repository, commit, tree, err));
}
