/* What a verdict holds for, and the report as a stranger reads it. */
#include "fixture.h"

#include <math.h>

#include "base/mem.h"

static const char *text_of(FakeRun run)
{
    return fixture_write_and_report(&run, FORMAT_TEXT);
}

/* The partition count stands for the blocks that a transaction reads on the second build. */
static void reading(const Cell *cell, size_t build, FakeArm *arm)
{
    facts_set(&arm->evidence, "tables", "", "bytes", "41943040");
    facts_set(&arm->evidence, "setting", "", "shared_buffers", cell->parts == 3 ? "8MB" : "128MB");
    for (Sample *sample = arm->samples; sample < arm->samples + arm->rounds; sample++) {
        sample->blocks_read = (double)sample->loaded_transactions * cell->parts * (double)build;
        sample->wal_bytes = 100 * (double)sample->loaded_transactions;
    }
}

static void the_first_lines_give_the_size_the_cache_and_the_disk(void **state)
{
    (void)state;
    static const char *const no_fsync[][4] = {{"setting", "*", "fsync", "off"}, {NULL}};
    assert_says(text_of((FakeRun){.adjust = reading}),
                "This holds for 40 MB of data, all cached. Commits waited for the disk.");
    assert_says(text_of((FakeRun){.parts = "0,3", .facts = no_fsync, .adjust = reading}),
                "not all in the buffers: a transaction read up to 3 blocks. Commits did not wait");
    assert_says(text_of((FakeRun){.parts = "1", .adjust = reading}), "were still filling");
    assert_says(text_of((FakeRun){.parts = "50", .adjust = reading}), "not all in the buffers");
    assert_says(text_of((FakeRun){.storage = "logged,unlogged", .adjust = reading}), "Only some");
    assert_silent(text_of((FakeRun){.settings = "fsync=on,fsync=off", .adjust = reading}),
                  "Commits");
    const char *without_facts = text_of((FakeRun){0});
    assert_silent(without_facts, "holds for");
    assert_silent(without_facts, "Commits");
}

static void nothing_has_a_ratio_to_no_blocks_read(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "metric", "blocks-read"}, {NULL}};
    const FakeRun run = {.parts = "3", .facts = facts, .adjust = reading};
    const char *csv = fixture_write_and_report(&run, FORMAT_CSV);
    assert_string_equal(fixture_field(csv, 0, "blocks_read"), "0");
    assert_string_equal(fixture_field(csv, 1, "blocks_read"), "3");
    assert_string_equal(fixture_field(csv, 1, "data_bytes"), "41943040");
    assert_says(text_of(run), "1 with no ratio");
    assert_int_equal(fixture_analyse(&run, 5)->unjudged, 1);
}

/* Two round trips of 10 ms, around 1 ms or 12 ms of the server's. The count is the jitter in ms. */
static void distant(const Cell *cell, size_t build, FakeArm *arm)
{
    arm->pace = build == 0 ? 21 : 32;
    fake_arm_set_tps(arm, 4000 / arm->pace, build);
    for (Sample *sample = arm->samples; sample < arm->samples + arm->rounds; sample++) {
        sample->round_trips = cell->clients == 1 ? 0 : 2;
        sample->round_trip_ms = 10;
        sample->fastest_round_trip_ms = 10 - cell->parts;
    }
}

static void the_verdict_is_on_the_servers_share(void **state)
{
    (void)state;
    const Analysis *analysis = fixture_analyse(&(FakeRun){.adjust = distant}, 50);
    const ArmAnalysis *arm = &analysis->points[0].arms[1];
    const Ratio *share = arm_ratio(arm, AXIS_BUILD, METRIC_SERVER_TIME);
    assert_near(share->estimate.value, 12, 0.01);
    assert_true(share->interval.high > 13);
    assert_int_equal(share->verdict, VERDICT_SLOWER);
    assert_int_equal(analysis->too_slow, 1); /* which tps, at 0.66, would not be */
    assert_string_equal(arm_ratio(arm, AXIS_BUILD, METRIC_TPS)->withheld, "network");
    assert_says(text_of((FakeRun){.adjust = distant}),
                "took 10.0 ms, and a transaction made 2. The verdicts are on the server's time");
}

static void a_share_lost_in_the_noise_or_uncounted_passes_no_gate(void **state)
{
    (void)state;
    const FakeRun runs[] = {{.parts = "1", .adjust = distant}, {.clients = "1", .adjust = distant}};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        const Analysis *analysis = fixture_analyse(&runs[i], 50);
        assert_int_equal(analysis->too_slow, 0);
        assert_int_equal(analysis->unjudged, 1);
    }
}

static void on_this_host(const Cell *cell, size_t build, FakeArm *arm)
{
    distant(cell, build, arm);
    for (size_t i = 0; i < arm->rounds; i++)
        arm->samples[i].fastest_round_trip_ms = 0.02;
}

static void a_server_on_this_host_has_no_network(void **state)
{
    (void)state;
    assert_silent(text_of((FakeRun){.adjust = on_this_host}), "network");
}

static void answering(const Cell *cell, size_t build, FakeArm *arm)
{
    if (build > 0 && cell->parts == 0)
        facts_set(&arm->evidence, "answers", "", "same_in", "20");
}

static void answers_that_agreed_are_told(void **state)
{
    (void)state;
    assert_says(text_of((FakeRun){.adjust = answering}), "The builds' answers agreed.");
    assert_says(text_of((FakeRun){.parts = "0,1", .adjust = answering}), "where compared (1 of 2)");
    assert_silent(text_of((FakeRun){0}), "agreed");
}

static void losing(const Cell *cell, size_t build, FakeArm *arm)
{
    fake_arm_set_tps(arm, (build > 0 ? 8000.0 : 10000.0) / (1 + cell->parts), build);
    for (Sample *sample = arm->samples; sample < arm->samples + arm->rounds; sample++)
        sample->wal_bytes = (build > 0 ? 24 : 5) * (double)sample->loaded_transactions;
}

static void a_slower_build_comes_first_in_plain_words(void **state)
{
    (void)state;
    const char *text = text_of((FakeRun){.parts = "0,3,7", .compare = "parts", .adjust = losing});
    assert_says(text, "), 20% slower.");
    assert_silent(text, "WAL");
    assert_says(text_of((FakeRun){.builds = "pg", .parts = "0,3", .adjust = losing}),
                "), 4.0 times slower.");
}

static void a_lone_build_goes_by_its_version(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"build", "*", "version", "18.1"}, {NULL}};
    const FakeRun run = {.builds = "master", .parts = "0,3", .facts = facts};
    assert_says(text_of(run), "partbench: PostgreSQL 18.1, across partitions");
    assert_silent(text_of(run), "master");
    assert_string_equal(fixture_field(fixture_write_and_report(&run, FORMAT_CSV), 0, "build"),
                        "master");
}

/* The second build slows down in each round. So does the first, with partitions. */
static void drifting(const Cell *cell, size_t build, FakeArm *arm)
{
    for (Sample *sample = arm->samples; sample < arm->samples + arm->rounds; sample++) {
        const int64_t shift = build > 0 || cell->parts > 0 ? 50 + sample->round : 0;
        sample->trace_count = 2;
        sample->trace[0] = (TracePoint){500 + shift, 500000};
        sample->trace[1] = (TracePoint){500 - shift, 500000};
    }
}

static void drift_is_told_only_where_it_can_turn_a_ratio(void **state)
{
    (void)state;
    assert_says(text_of((FakeRun){.adjust = drifting}), "drifting");
    assert_silent(text_of((FakeRun){.parts = "1", .adjust = drifting}), "drifting");
    assert_says(text_of((FakeRun){.builds = "pg", .parts = "1", .adjust = drifting}), "drifting");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_first_lines_give_the_size_the_cache_and_the_disk),
        FIXTURE_TEST(nothing_has_a_ratio_to_no_blocks_read),
        FIXTURE_TEST(the_verdict_is_on_the_servers_share),
        FIXTURE_TEST(a_share_lost_in_the_noise_or_uncounted_passes_no_gate),
        FIXTURE_TEST(a_server_on_this_host_has_no_network),
        FIXTURE_TEST(answers_that_agreed_are_told),
        FIXTURE_TEST(a_slower_build_comes_first_in_plain_words),
        FIXTURE_TEST(a_lone_build_goes_by_its_version),
        FIXTURE_TEST(drift_is_told_only_where_it_can_turn_a_ratio),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
