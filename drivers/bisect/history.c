#include "bisect/history.h"

#include <string.h>

#include "base/file.h"
#include "base/progress.h"
#include "base/tree.h"
#include "builds/source_git.h"
#include "builds/source_mirror.h"

/* Puts our own words in the place of git's, which may show a URL's password. */
static bool refuse(Error *err, const char *hint, const char *message)
{
    return err->kind != ERROR_INTERRUPTED && FAIL_HINT(err, ERROR_INPUT, hint, "%s", message);
}

static char *find_commit(const History *history, bool is_url, const char *ref, Error *err)
{
    char *commit = git_commit_of(is_url ? history->clone : history->source, ref, err);
    if (commit == NULL && is_url && err->kind != ERROR_INTERRUPTED)
        error_set(err, ERROR_INPUT, "\"%s\" is no commit in the repository", ref);
    return commit;
}

static bool fetch(const History *history, Error *err)
{
    progress_note("fetching the history");
    return git_run(NULL, NULL, err, "clone", "--quiet", "--bare", "--filter=tree:0", "--",
                   history->source, history->clone, NULL) ||
           refuse(err, "Check the URL with `git ls-remote`. git cannot ask for a password here.",
                  "could not read the repository");
}

static bool share(const History *history, Error *err)
{
    const char *repository = git_folder_of(history->source, err);
    return repository != NULL && git_run(NULL, NULL, err, "clone", "--quiet", "--mirror",
                                         "--shared", repository, history->clone, NULL);
}

/* The lines that name a commit. git's warnings stand among them. */
static List commits_in(const Text *output)
{
    List lines = {0};
    List commits = {0};
    list_add_split(&lines, text_string(output), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        if (strspn(lines.items[i], "0123456789abcdef") == strlen(lines.items[i]))
            list_add(&commits, lines.items[i]);
    }
    return commits;
}

/*
 * After a command of `git bisect`. At its last step git prints the commit's diff, and fails where a
 * partial clone lacks the files, so its failure counts only while there is more to judge.
 */
static bool look(History *history, bool succeeded, Error *err)
{
    const Error failure = succeeded ? (Error){0} : *err;
    Text left = {0};
    Text judged = {0};
    if (!git_run(history->clone, &left, err, "rev-list", "refs/bisect/bad", "--not", history->good,
                 "--glob=refs/bisect/good-*", NULL) ||
        !git_run(history->clone, &judged, err, "rev-parse", "refs/bisect/bad",
                 "--glob=refs/bisect/skip-*", NULL))
        return false;
    history->suspects = commits_in(&left);
    history->next = NULL;
    const List spent = commits_in(&judged);
    size_t first = 0;
    while (first < history->suspects.count && list_has(&spent, history->suspects.items[first]))
        first++;
    if (first == history->suspects.count)
        return true;
    if (!succeeded) {
        *err = failure;
        return false;
    }
    history->next = git_commit_of(history->clone, "BISECT_HEAD", err);
    return history->next != NULL;
}

bool history_open(History *history, const char *source, const char *good, const char *bad,
                  Error *err)
{
    const bool is_url = !file_is_folder(source) && mirror_url_length(source) > 0;
    *history = (History){.source = is_url ? str_copy(source) : path_absolute(source),
                         .clone = file_make_temporary_folder("partbench-bisect", err)};
    if (history->clone == NULL || !(is_url ? fetch(history, err) : share(history, err)))
        return false;
    history->good = find_commit(history, is_url, good, err);
    history->bad = history->good != NULL ? find_commit(history, is_url, bad, err) : NULL;
    if (history->bad == NULL)
        return false;
    if (str_equal(history->good, history->bad))
        return FAIL(err, ERROR_INPUT, "GOOD and BAD are the same commit");
    if (!git_run(history->clone, NULL, err, "merge-base", "--is-ancestor", history->good,
                 history->bad, NULL))
        return refuse(err,
                      "GOOD is the older end, also for a speed-up. Across branches, use their "
                      "`git merge-base`.",
                      "GOOD is not an ancestor of BAD");
    return look(history,
                git_run(history->clone, NULL, err, "bisect", "start", "--no-checkout", history->bad,
                        history->good, "--", NULL),
                err);
}

bool history_mark(History *history, Side side, Error *err)
{
    static const char *const words[] = {
        [SIDE_NONE] = "skip", [SIDE_GOOD] = "good", [SIDE_BAD] = "bad"};
    return look(history,
                git_run(history->clone, NULL, err, "bisect", words[side], history->next, NULL),
                err);
}

bool history_log(const History *history, Text *log, Error *err)
{
    return git_run(history->clone, log, err, "bisect", "log", NULL);
}

bool history_describe_suspects(const History *history, Text *output, Error *err)
{
    List argv = {0};
    list_add_each(&argv, "git", "log", "--no-walk=unsorted", "--no-mailmap", "--no-show-signature",
                  "--format=%H %s", NULL);
    list_add_all(&argv, &history->suspects);
    return source_run_in(history->clone, &argv, output, err);
}

void history_close(History *history)
{
    if (history->clone != NULL)
        tree_remove(history->clone);
    history->clone = NULL;
}
