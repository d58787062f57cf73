/* The search, in a real repository, over made-up runs whose ratios are known. */
#include "../analysis/fake_run.h"

#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "bisect/search.h"
#include "builds/source_git.h"

/* What a commit does. With two cells, GOOD's ratio between them is 0.1, and its own `speed` times
 * that. */
typedef struct {
    double speed;
    double noise; /* a share of each round's count, after one second */
    Measured measured;
    Status status;
    bool wrong, paused;
} Commit;

typedef struct {
    const Commit *commits;
    const char *metric;
    bool two_cells;
    History history;
    Text measured; /* "c1 1,c1 2,": each try's commit and seconds */
    Error err;
} Story;

static const Commit *candidate;
static double candidate_seconds;

static void adjust(const Cell *cell, size_t build, FakeArm *arm)
{
    const bool followed = cell->parts > 0;
    const double speed = build == 1 && followed ? candidate->speed : 1;
    const double noise = !followed ? 0 : build == 1 ? candidate->noise / candidate_seconds : 0.001;
    for (size_t i = 0; i < FIXTURE_MOST_ROUNDS; i++) {
        Sample *sample = &arm->samples[i];
        sample->transactions = sample->loaded_transactions =
            llround((followed ? 1e4 : 1e5) * speed * exp(i % 2 == build ? noise : -noise));
        sample->server_cpu_seconds = 1;
    }
    if (build == 0)
        return;
    arm->status = candidate->status != STATUS_UNFINISHED ? candidate->status : STATUS_OK;
    if (candidate->wrong)
        facts_set(&arm->evidence, "answers", "", "statement", "1");
    if (candidate->paused)
        facts_set(&arm->evidence, "rounds", "", "paused", "1");
}

static Measured measure(void *context, const char *commit, double seconds, const char *folder,
                        Error *err)
{
    Story *story = context;
    Text subject = {0};
    assert_succeeded(
        git_run(fixture_path("repo"), &subject, err, "log", "-1", "--format=%s", commit, NULL),
        err);
    text_addf(&story->measured, "%s %g,", str_trimmed(text_string(&subject)), seconds);
    candidate = &story->commits[strtol(text_string(&subject) + 1, NULL, 10)];
    candidate_seconds = seconds;
    const char *const facts[][4] = {{"run", "", "metric", story->metric ? story->metric : "tps"},
                                    {NULL}};
    if (candidate->measured == MEASURED_RUN)
        fixture_write(path_join("out", path_name(folder)),
                      &(FakeRun){.builds = "good,candidate",
                                 .parts = story->two_cells ? "0,1000" : "1000",
                                 .compare = story->two_cells ? "parts" : NULL,
                                 .facts = facts,
                                 .adjust = adjust});
    else
        error_set(err, ERROR_SYSTEM, "the disk is full");
    return candidate->measured;
}

/* Commits c0, c1 and so on, up to one without a speed. Gives the result, or NULL. */
static const char *search(Story *story)
{
    Error *err = &story->err;
    const char *repo = fixture_path("repo");
    assert_succeeded(git_run(NULL, NULL, err, "init", "--quiet", repo, NULL), err);
    size_t count = 0;
    for (; story->commits[count].speed > 0; count++)
        assert_succeeded(git_run(repo, NULL, err, "-c", "user.name=T", "-c", "user.email=t@invalid",
                                 "-c", "commit.gpgsign=false", "commit", "--allow-empty", "-m",
                                 str_format("c%zu", count), NULL),
                         err);
    assert_succeeded(
        history_open(&story->history, repo, str_format("HEAD~%zu", count - 1), "HEAD", err), err);
    Text result = {0};
    const bool ok = search_run(&(Search){fixture_path("out"), 1, measure, story}, &story->history,
                               &result, err);
    history_close(&story->history);
    assert_int_equal(file_exists(fixture_path("out/result.txt")), ok);
    if (ok)
        assert_string_equal(fixture_read("out/result.txt"), text_string(&result));
    return ok ? text_string(&result) : NULL;
}

static void assert_has(const char *text, const char *part)
{
    if (text == NULL || strstr(text, part) == NULL)
        fail_msg("no \"%s\" in:\n%s", part, text != NULL ? text : "a search that failed");
}

/* `suspects` is their subjects, newest first: "c4,c3,". */
static void assert_ends(const char *result, const char *heading, const char *suspects)
{
    assert_has(result, heading);
    List lines = {0};
    Text found = {0};
    list_add_split(&lines, strstr(result, heading), "\n");
    for (size_t i = 1; i < lines.count; i++)
        text_addf(&found, "%s,", strchr(lines.items[i], ' ') + 1);
    assert_string_equal(text_string(&found), suspects);
}

#define COMMITS(...)                                                                               \
    .commits = (const Commit[])                                                                    \
    {                                                                                              \
        __VA_ARGS__,                                                                               \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }

static void a_slow_down_is_found_past_a_small_change(void **state)
{
    (void)state;
    Story story = {COMMITS({1}, {1}, {.9}, {.9}, {.9}, {.2}, {.2})};
    assert_ends(search(&story), "The first commit that is slower", "c5,");
    assert_has(fixture_read("out/bisect.log"), "git bisect good ");
}

static void a_speed_up_is_found(void **state)
{
    (void)state;
    Story story = {COMMITS({1}, {1}, {3}, {3}, {3}, {3})};
    assert_ends(search(&story), "The first commit that is faster", "c2,");
}

static void a_cost_that_rose_is_slower(void **state)
{
    (void)state;
    Story story = {COMMITS({1}, {1}, {.5}, {.5}), .metric = "server-cpu"};
    const char *result = search(&story);
    assert_ends(result, "The first commit that is slower", "c2,");
    assert_has(result, "a commit's server-cpu over GOOD's");
    assert_has(result, "          2  ");
}

static void a_cost_that_fell_is_faster(void **state)
{
    (void)state;
    Story story = {COMMITS({1}, {1}, {1}, {2}), .metric = "server-cpu", .two_cells = true};
    assert_ends(search(&story), "The first commit that is faster", "c3,");
}

static void two_cells_give_a_ratio_of_ratios_with_both_errors(void **state)
{
    (void)state;
    Story story = {COMMITS({1}, {1}, {3, .001}, {3, .001}), .two_cells = true};
    const char *result = search(&story);
    assert_ends(result, "The first commit that is faster", "c2,");
    assert_has(result, "ratio along parts");
    char *at = strstr(result, "judged\n") + strlen("judged\n") + 12;
    const double ratio = strtod(at, &at);
    const double low = strtod(at, &at);
    assert_near(ratio, 3, 1e-4);
    /* Each ratio's error is 0.001 / sqrt(3), and Student's t for four rounds is 3.182. */
    assert_near(log(ratio / low), 3.182 * sqrt(2) * 0.001 / sqrt(3), 0.01);
}

static void a_wrong_answer_counts_only_on_the_slower_side(void **state)
{
    (void)state;
    Story story = {COMMITS({1}, {1, .wrong = true}, {.5, .wrong = true})};
    const char *result = search(&story);
    assert_has(result, "skipped: answers-differ");
    assert_ends(result, "one of these", "c2,c1,");
    assert_string_equal(text_string(&story.measured), "c2 1,c1 1,");
}

static void a_wrong_and_faster_commit_hides_a_speed_up(void **state)
{
    (void)state;
    Story story = {COMMITS({1}, {2, .wrong = true}, {2})};
    assert_ends(search(&story), "one of these", "c2,c1,");
}

static void a_wrong_and_faster_end_is_refused(void **state)
{
    (void)state;
    Story story = {COMMITS({1}, {2, .wrong = true})};
    assert_null(search(&story));
    assert_has(story.err.message, "give different answers");
}

static void so_is_any_wrong_end_of_two_cells(void **state)
{
    (void)state;
    Story story = {COMMITS({1}, {.5, .wrong = true}), .two_cells = true};
    assert_null(search(&story));
    assert_has(story.err.message, "give different answers");
}

static void a_step_in_which_the_machine_paused_is_not_judged(void **state)
{
    (void)state;
    Story story = {COMMITS({1}, {.5, .paused = true}, {.5})};
    assert_has(search(&story), "skipped: paused");
}

static void an_undecided_commit_is_measured_for_longer(void **state)
{
    (void)state;
    Story story = {COMMITS({1}, {.5, .6}, {.5})};
    assert_ends(search(&story), "The first commit that is slower", "c1,");
    assert_string_equal(text_string(&story.measured), "c2 1,c1 1,c1 2,c1 4,");
}

static void commits_that_do_not_build_or_run_are_skipped(void **state)
{
    (void)state;
    Story story = {COMMITS({1}, {1}, {1, .measured = MEASURED_NOTHING},
                           {1, .status = STATUS_TIMEOUT}, {.7, 2}, {.5}, {.5})};
    const char *result = search(&story);
    assert_has(result, "skipped: does not build or start");
    assert_has(result, "skipped: the cell failed");
    assert_has(result, "skipped: undecided");
    assert_ends(result, "one of these", "c5,c4,c3,c2,");
}

static void a_stopped_step_blames_no_commit(void **state)
{
    (void)state;
    Story story = {COMMITS({1}, {1, .measured = MEASURED_STOPPED}, {.5})};
    assert_null(search(&story));
    assert_int_equal(story.err.kind, ERROR_SYSTEM);
    assert_has(fixture_read("out/steps.txt"), "bad: slower than");
}

static void ends_that_do_not_differ_are_refused(void **state)
{
    (void)state;
    Story story = {COMMITS({1}, {.5}, {1.001})};
    assert_null(search(&story));
    assert_has(story.err.message, "do not differ");
    assert_string_equal(text_string(&story.measured), "c2 1,");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_slow_down_is_found_past_a_small_change),
        FIXTURE_TEST(a_speed_up_is_found),
        FIXTURE_TEST(a_cost_that_rose_is_slower),
        FIXTURE_TEST(a_cost_that_fell_is_faster),
        FIXTURE_TEST(two_cells_give_a_ratio_of_ratios_with_both_errors),
        FIXTURE_TEST(a_wrong_answer_counts_only_on_the_slower_side),
        FIXTURE_TEST(a_wrong_and_faster_commit_hides_a_speed_up),
        FIXTURE_TEST(a_wrong_and_faster_end_is_refused),
        FIXTURE_TEST(so_is_any_wrong_end_of_two_cells),
        FIXTURE_TEST(a_step_in_which_the_machine_paused_is_not_judged),
        FIXTURE_TEST(an_undecided_commit_is_measured_for_longer),
        FIXTURE_TEST(commits_that_do_not_build_or_run_are_skipped),
        FIXTURE_TEST(a_stopped_step_blames_no_commit),
        FIXTURE_TEST(ends_that_do_not_differ_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
