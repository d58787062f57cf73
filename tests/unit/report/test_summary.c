/* The figures of summary.csv and statements.csv, the verdicts and the gate. */
#include "fixture.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"

static void uneven_rounds(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)cell;
    arm->rounds = 2;
    arm->samples[0].transactions = build == 0 ? 100 : 300;
    arm->samples[1].transactions = build == 0 ? 900 : 2700;
    arm->samples[1].seconds = 3;
}

static void tps_is_all_transactions_over_all_seconds(void **state)
{
    (void)state;
    const char *csv = fixture_write_and_report(&(FakeRun){.adjust = uneven_rounds}, FORMAT_CSV);
    assert_string_equal(fixture_field(csv, 0, "tps"), "250");
    assert_string_equal(fixture_field(csv, 0, "transactions"), "1000");
    assert_string_equal(fixture_field(csv, 0, "seconds"), "4");
    assert_string_equal(fixture_field(csv, 0, "ratio"), "");
    assert_string_equal(fixture_field(csv, 0, "verdict"), "");
    assert_string_equal(fixture_field(csv, 0, "locks"), "");
    assert_string_equal(fixture_field(csv, 1, "ratio"), "3");
}

/* The machine doubles its speed each round, and the second build lacks the first round. */
static void drifting_machine(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)cell;
    arm->rounds = 4 - build;
    for (size_t i = 0; i < arm->rounds; i++) {
        arm->samples[i].round = (int32_t)(i + 1 + build);
        arm->samples[i].transactions = (build == 0 ? 1000 : 1500) << arm->samples[i].round;
    }
}

static void rounds_are_paired_by_number(void **state)
{
    (void)state;
    const char *csv = fixture_write_and_report(&(FakeRun){.adjust = drifting_machine}, FORMAT_CSV);
    assert_near(fixture_number(csv, 1, "ratio_lo"), 1.5, 1e-4);
    assert_near(fixture_number(csv, 1, "ratio_hi"), 1.5, 1e-4);
}

static void four_verdicts(const Cell *cell, size_t build, FakeArm *arm)
{
    static const double speeds[] = {1000, 2000, 800, 1000};
    if (build == 0)
        return;
    fake_arm_set_tps(arm, speeds[cell->parts], build);
    if (cell->parts == 3) {
        arm->samples[0].transactions = 700;
        arm->samples[1].transactions = 1300;
    }
}

static void verdicts_and_the_gate(void **state)
{
    (void)state;
    static const char *const wanted[] = {"same", "faster", "slower", "undecided"};
    const char *csv = fixture_write_and_report(
        &(FakeRun){.parts = "0,1,2,3", .adjust = four_verdicts}, FORMAT_CSV);
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_string_equal(fixture_field(csv, 2 * i + 1, "verdict"), wanted[i]);
    ReportRequest request = fixture_request("run");
    ReportTotals totals;
    request.fail_if_slower = 10;
    const char *text = fixture_report(request, &totals);
    assert_int_equal(totals.slower, 1);
    assert_says(text, "1 faster, 1 slower, 1 same, 1 undecided");
    assert_says(text, "correction for 4 ratios");
    assert_says(text, "10% slower: - patched with 2 partitions: 0.800x");
    request.fail_if_slower = 25;
    assert_says(fixture_report(request, &totals), "no cell is confidently more than 25% slower");
    assert_int_equal(totals.slower, 0);
}

static void precision_widens_the_interval(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "precision", "1"}, {NULL}};
    const double fixed =
        fixture_number(fixture_write_and_report(&(FakeRun){0}, FORMAT_CSV), 1, "ratio_hi");
    const char *csv = fixture_write_and_report(&(FakeRun){.facts = facts}, FORMAT_CSV);
    assert_true(fixture_number(csv, 1, "ratio_hi") > fixed);
}

static void broken_baseline(const Cell *cell, size_t build, FakeArm *arm)
{
    if (build == 0 && cell->parts == 100) {
        arm->status = STATUS_OUT_OF_MEMORY;
        arm->message = "passed 1.0 GB";
    }
    if (build == 1 && cell->parts == 1000)
        arm->status = STATUS_UNFINISHED;
}

static void failed_and_unfinished_cells(void **state)
{
    (void)state;
    static const char *const empty[] = {"tps", "transactions", "p50_ms", "deadlocks", "verdict"};
    const char *csv = fixture_write_and_report(
        &(FakeRun){.parts = "0,100,1000", .adjust = broken_baseline}, FORMAT_CSV);
    assert_string_equal(fixture_field(csv, 2, "status"), "out-of-memory");
    for (size_t i = 0; i < COUNT_OF(empty); i++)
        assert_string_equal(fixture_field(csv, 2, empty[i]), "");
    assert_string_equal(fixture_field(csv, 3, "tps"), "1000");
    assert_string_equal(fixture_field(csv, 3, "ratio"), "");
    assert_silent(csv, "hash,1000");
    ReportTotals totals;
    const char *text = fixture_report(fixture_request("run"), &totals);
    assert_int_equal(totals.finished, 2);
    assert_int_equal(totals.failed, 1);
    assert_int_equal(totals.missing, 1);
    assert_says(text, "master tps 1000 out-of-memory patched tps 1000 1000");
    assert_says(text, "out-of-memory: passed 1.0 GB");
    assert_says(text, "measures them. - insert, hash, 1000 partitions");
}

static void with_evidence(const Cell *cell, size_t build, FakeArm *arm)
{
    static const char *const facts[][4] = {
        {"plan", "1", "kind", "generic"},       {"plan", "2", "kind", "custom"},
        {"plan", "1", "partitions", "7"},       {"plan", "2", "partitions", "1"},
        {"plan", "1", "planning_ms", "0.5"},    {"plan", "2", "planning_ms", "0.25"},
        {"wait", "IO:WALSync", "share", "0.1"}, {"wait", "Client:ClientRead", "share", "0.3"},
        {"wait", "CPU", "share", "0.4"},        {"wait", "LWLock:WALWrite", "share", "0.2"},
    };
    (void)cell;
    (void)build;
    arm->statements = 3;
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        facts_set(&arm->evidence, facts[i][0], facts[i][1], facts[i][2], facts[i][3]);
    for (size_t i = 0; i < arm->rounds; i++) {
        arm->samples[i].loaded_transactions = 2000;
        arm->samples[i].server_cpu_seconds = i == 0 ? NAN : 0.5;
        arm->samples[i].driver_cpu_seconds = 0.1;
        arm->samples[i].wal_bytes = 192000;
    }
}

static void evidence_and_statements(void **state)
{
    (void)state;
    static const char *const wanted[][2] = {
        {"server_cpu_us", "250"},    {"driver_cpu_us", "50"}, {"wal_bytes", "96"},
        {"host_busy", "0.3"},        {"plan", "mixed"},       {"planning_ms", "0.75"},
        {"partitions_scanned", "7"}, {"mean_ms", "6"},        {"top_wait", "LWLock:WALWrite"},
    };
    fixture_write("run", &(FakeRun){.adjust = with_evidence});
    ReportRequest request = fixture_request("run");
    request.out = fixture_path("run");
    fixture_report(request, NULL);
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_string_equal(fixture_field(fixture_read("run/summary.csv"), 0, wanted[i][0]),
                            wanted[i][1]);
    const char *statements = fixture_read("run/statements.csv");
    assert_string_equal(fixture_field(statements, 2, "share"), "0.5");
    assert_near(fixture_number(statements, 2, "p99_ms"), 3, 0.016);
}

static void doubtful(const Cell *cell, size_t build, FakeArm *arm)
{
    if (cell->parts == 4)
        fake_arm_set_tps(arm, 20, build);
    if (cell->parts == 5)
        arm->rounds = 1;
    for (size_t i = 0; i < arm->rounds; i++) {
        Sample *sample = &arm->samples[i];
        sample->driver_busiest = cell->parts == 1 ? 0.95 : 0.85;
        sample->checkpoints = cell->parts == 2 && i == 1;
        sample->autovacuums = cell->parts == 3 && i == 2;
        sample->trace_count = 2;
        sample->trace[0] = (TracePoint){cell->parts == 6 && build == 0 ? 400 : 500, 500000};
        sample->trace[1] = (TracePoint){500 + (int64_t)i, 500000};
    }
}

static void each_warning_has_its_warning(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"build", "patched", "assertions", "on"}, {NULL}};
    static const char *const wanted[] = {
        "",      "driver-saturated", "checkpoint", "autovacuum", "few-transactions", "one-round",
        "drift",
    };
    const FakeRun run = {.parts = "0,1,2,3,4,5,6", .facts = facts, .adjust = doubtful};
    const char *csv = fixture_write_and_report(&run, FORMAT_CSV);
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_string_equal(fixture_field(csv, 2 * i, "warnings"), wanted[i]);
    assert_string_equal(fixture_field(csv, 1, "warnings"), "assertions");
    const char *text = fixture_report(fixture_request("run"), NULL);
    assert_says(text, "patched was built with assertions");
    assert_says(text, "a checkpoint began during timing (master with 2 partitions; patched with 2");
}

static void slow_for_one_round(const Cell *cell, size_t build, FakeArm *arm)
{
    if (cell->parts == 1) {
        arm->rounds = 1;
        fake_arm_set_tps(arm, build == 0 ? 1000 : 10, build);
    }
}

static ReportRequest gated(const char *run)
{
    ReportRequest request = fixture_request(run);
    request.fail_if_slower = 5;
    return request;
}

static void a_gate_that_cannot_judge_does_not_pass(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "rounds", "1"}, {NULL}};
    ReportTotals totals;
    fixture_write("run", &(FakeRun){.parts = "0,1", .adjust = slow_for_one_round});
    const char *text = fixture_report(gated("run"), &totals);
    assert_says(text, "Gate not passed: it could not judge 1 of the 2 comparisons");
    assert_int_equal(totals.unjudged, 1);
    fixture_write("alone", &(FakeRun){.builds = "pg"});
    assert_says(fixture_refusal(gated("alone")), "nothing to compare");
    fixture_write("brief", &(FakeRun){.facts = facts});
    assert_says(fixture_refusal(gated("brief")), "--rounds 1");
}

static void a_gate_along_another_axis_says_that_it_leaves_out_the_builds(void **state)
{
    (void)state;
    ReportTotals totals;
    fixture_write("parts", &(FakeRun){.parts = "0,1", .compare = "parts"});
    assert_says(fixture_report(gated("parts"), &totals), "did not judge one build's speed");
    fixture_write("both", &(FakeRun){.parts = "0,1", .compare = "build,parts"});
    assert_null(strstr(fixture_report(gated("both"), &totals), "did not judge"));
}

static void the_runs_own_gate_is_told_but_not_totalled(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "fail_if_slower", "10"}, {NULL}};
    fixture_write("run", &(FakeRun){.parts = "2", .facts = facts, .adjust = four_verdicts});
    ReportTotals totals;
    assert_says(fixture_report(fixture_request("run"), &totals),
                "Confidently more than 10% slower");
    assert_int_equal(totals.slower, 0);
    assert_says(fixture_report(gated("run"), &totals), "Confidently more than 5% slower");
    assert_int_equal(totals.slower, 1);
}

static void under_a_rate_tps_has_no_ratio(void **state)
{
    (void)state;
    static const char *const facts[][4] = {
        {"run", "", "rate", "1000"}, {"run", "", "metric", "p99"}, {NULL}};
    static const char *const empty[] = {"ratio", "ratio_lo", "ratio_hi", "verdict"};
    const char *csv = fixture_write_and_report(
        &(FakeRun){.parts = "2", .facts = facts, .adjust = four_verdicts}, FORMAT_CSV);
    assert_string_equal(fixture_field(csv, 1, "tps"), "800");
    for (size_t i = 0; i < COUNT_OF(empty); i++)
        assert_string_equal(fixture_field(csv, 1, empty[i]), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(tps_is_all_transactions_over_all_seconds),
        FIXTURE_TEST(rounds_are_paired_by_number),
        FIXTURE_TEST(verdicts_and_the_gate),
        FIXTURE_TEST(precision_widens_the_interval),
        FIXTURE_TEST(failed_and_unfinished_cells),
        FIXTURE_TEST(evidence_and_statements),
        FIXTURE_TEST(each_warning_has_its_warning),
        FIXTURE_TEST(a_gate_that_cannot_judge_does_not_pass),
        FIXTURE_TEST(a_gate_along_another_axis_says_that_it_leaves_out_the_builds),
        FIXTURE_TEST(the_runs_own_gate_is_told_but_not_totalled),
        FIXTURE_TEST(under_a_rate_tps_has_no_ratio),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
