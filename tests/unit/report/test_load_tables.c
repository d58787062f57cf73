/* Rates, actions and waits. */
#include "fixture.h"

#include "base/number.h"
#include "store/latency_fact.h"

static const char *const rated[][4] = {
    {"run", "", "rate", "1000"}, {"run", "", "metric", "p99"}, {NULL}};

static void set_latency(FakeArm *arm, const char *round, const char *period, int64_t ms)
{
    Histogram histogram = {0};
    histogram_add(&histogram, ms * 1000000);
    latency_fact_set(&arm->evidence, "action", round, period, &histogram);
}

/* Master's action stalls the load. Round 5 never finished, so its facts must not count. */
static void acts(const Cell *cell, size_t build, FakeArm *arm)
{
    static const char *const wait[][2] = {{"ms", "300"},
                                          {"statement", "INSERT INTO\n  bench"},
                                          {"mode", "RowExclusiveLock"},
                                          {"object", "bench"},
                                          {"holder", "the action"},
                                          {"holder_statement", "DROP TABLE bench_1"}};
    (void)cell;
    arm->pace = build == 0 ? 8 : 1;
    arm->stretches = 20;
    for (int64_t round = 1; round <= 5; round++) {
        const Label item = number_int(round);
        facts_set(&arm->evidence, "action", item.text, "runs", "2");
        facts_set(&arm->evidence, "action", item.text, "total_ms", number_int(round * 40).text);
        facts_set(&arm->evidence, "action", item.text, "stall_ms",
                  number_int(build == 0 ? round * 100 : 0).text);
        facts_set(&arm->evidence, "action", item.text, "delayed", build == 0 ? "60" : "0");
        set_latency(arm, item.text, "before", 1);
        set_latency(arm, item.text, "during", build == 0 ? 256 : 1);
        set_latency(arm, item.text, "after", 2);
    }
    for (size_t i = 0; build == 0 && i < sizeof wait / sizeof wait[0]; i++)
        facts_set(&arm->evidence, "load-wait", "3", wait[i][0], wait[i][1]);
}

static void actions_are_ranked_with_their_waits(void **state)
{
    (void)state;
    const char *text =
        fixture_write_and_report(&(FakeRun){.facts = rated, .adjust = acts}, FORMAT_TEXT);
    assert_says(text, "The rate was held. The longest stall beside an action was 400 ms (master), "
                      "where one run of it delayed 30 transactions.");
    assert_says(text, "- patched 50.0 ms none 0 ");
    assert_says(text, " master 50.0 ms 400 ms 30 ");
    assert_says(text, "master: The load's \"INSERT INTO bench\" waited for RowExclusiveLock on "
                      "bench, held by the action, in \"DROP TABLE bench_1\".");
}

static void patched_gives_up(const Cell *cell, size_t build, FakeArm *arm)
{
    acts(cell, build, arm);
    facts_set(&arm->evidence, "action", "2", "lock_timeouts", build == 1 ? "2" : "0");
}

static void an_action_that_gave_up_is_not_faster_and_is_ranked_last(void **state)
{
    (void)state;
    const char *text = fixture_write_and_report(
        &(FakeRun){.facts = rated, .adjust = patched_gives_up}, FORMAT_TEXT);
    assert_says(text, "0 faster, 0 slower, 0 same, 1 undecided.");
    assert_says(text, "and did not do its work (patched).");
    assert_says(text, "- master 50.0 ms 400 ms 30 ");
    assert_says(text, " patched (gave up 2 times) 50.0 ms none 0 ");
}

static void falls_behind(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)cell;
    fake_arm_set_tps(arm, build == 0 ? 1000 : 500, build);
    arm->samples[0].unstarted = build == 0 ? 0 : 2000;
}

static void a_missed_rate_is_told(void **state)
{
    (void)state;
    const char *text =
        fixture_write_and_report(&(FakeRun){.facts = rated, .adjust = falls_behind}, FORMAT_TEXT);
    assert_says(text,
                "the rate was not held, so transactions fell behind their schedule (patched).");
    assert_says(text, "[patched] insert 1000 500 ");
    assert_says(text, "patched 2000 0 0 0 0 2000");
    assert_silent(text, "The rate was held");
}

static void waits(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)cell;
    facts_set(&arm->evidence, "wait", build == 0 ? "LWLock:lock_manager" : "LWLock:LockManager",
              "share", build == 0 ? "0.5" : "0.4");
}

static void a_renamed_wait_event_is_one_row(void **state)
{
    (void)state;
    fixture_write("run", &(FakeRun){.adjust = waits});
    ReportRequest request = fixture_request("run");
    request.out = fixture_path("run");
    fixture_report(request, NULL);
    const char *page = fixture_read("run/report.html");
    assert_says(page, "samples in LWLock:lock_manager");
    assert_says(page, ">40%<");
    assert_silent(page, "LockManager");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(actions_are_ranked_with_their_waits),
        FIXTURE_TEST(an_action_that_gave_up_is_not_faster_and_is_ranked_last),
        FIXTURE_TEST(a_missed_rate_is_told),
        FIXTURE_TEST(a_renamed_wait_event_is_one_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
