/* What a report opens and ends with, and how long it is. */
#include "fixture.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/number.h"

static const char *const compare_facts[][4] = {
    {"run", "", "placement", "each thread on one CPU, with its clients' backends"},
    {"host", "", "cpu", "Intel(R) Xeon(R) Platinum 8375C CPU @ 2.90GHz"},
    {"host", "", "memory", "8589934592"},
    {"host", "", "kernel", "Linux 6.1.0-28-amd64"},
    {"build", "*", "version", "19devel"},
    {"build", "master", "source", "master at 0123456789ab"},
    {"build", "patched", "source", "master at 0123456789ab + v2-0001-locks.patch"},
    {"build", "*", "compiler", "gcc (Debian 12.2.0-14) 12.2.0"},
    {"build", "*", "cflags", "-Wall -fwrapv -g -O2"},
    {"build", "*", "assertions", "off"},
    {"build", "*", "layouts", "30"},
    {"build", "patched", "tables_from", "master"},
    {"setting", "*", "autovacuum", "off"},
    {"setting", "*", "checkpoint_timeout", "1d"},
    {"setting", "*", "fsync", "off"},
    {"setting", "*", "max_locks_per_transaction", "256"},
    {"setting", "*", "max_wal_size", "16GB"},
    {"setting", "*", "shared_buffers", "512MB"},
    {"setting", "*", "synchronous_commit", "off"},
    {"setting", "*", "work_mem", "64MB"},
    {"argument", "", "1", "--set"},
    {"argument", "", "2", "work_mem=64MB"},
    {"statement", "insert", "1", "INSERT INTO bench VALUES (:id, 0);"},
    {"statement", "update", "1", "UPDATE bench SET value = value + 1 WHERE id = :id;"},
    {"statement", "select", "1", "SELECT value FROM bench WHERE id = :id;"},
    {NULL}};

static void locks_more(const Cell *cell, size_t build, FakeArm *arm)
{
    const bool slow = build == 1 && cell->parts == 1000;
    arm->rounds = 8;
    fake_arm_set_tps(arm, slow ? 24000 : 30000, build);
    fake_arm_set_cpu(arm, slow ? 50 : 40);
    for (size_t i = 0; i < arm->rounds; i++)
        arm->samples[i].layout = (int32_t)i + 1;
    facts_set(&arm->evidence, "locks", "", "relation", slow ? "12" : "2");
    facts_set(&arm->evidence, "locks", "", "peak", number_int(cell->parts + 2).text);
}

static const FakeRun compare = {.workloads = "insert,update,select",
                                .scheme = "hash,range",
                                .parts = "0,100,1000",
                                .clients = "2",
                                .facts = compare_facts,
                                .adjust = locks_more};

static size_t line_of(const char *text, const char *at)
{
    assert_non_null(at);
    size_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

static void the_default_comparison_fits_in_a_mail(void **state)
{
    (void)state;
    const char *text = fixture_write_and_report(&compare, FORMAT_TEXT);
    assert_says(text, "0 faster, 6 slower, 9 same, 0 undecided.");
    assert_says(text, "locks held from 2 to 12");
    assert_says(text, "locks peak at 1002");
    assert_silent(text, "from 2 to 2");
    assert_in_range(line_of(text, strstr(text, "0.800x")), 1, 10);
    assert_in_range(line_of(text, strstr(text, "locks held")), 1, 10);
    if (line_of(text, text + strlen(text) - 1) > 60)
        fail_msg("more than 60 lines:\n%s", text);
}

/* As 12 is to 11: gains everywhere, beside warnings and costs that the warm-up hides. */
static void far_faster(const Cell *cell, size_t build, FakeArm *arm)
{
    locks_more(cell, build, arm);
    fake_arm_set_tps(arm, build > 0 ? 20000 : 20000.0 / (1 + cell->parts / 50.0), build);
    facts_set(&arm->evidence, "first", "", "ms", "3900");
    facts_set(&arm->evidence, "memory", "", "backend_bytes", "15000000");
    facts_set(&arm->evidence, "memory", "", "peak_backend_bytes", "335000000");
    if (build == 0 && cell->parts == 1000 && str_equal(cell->scheme, "hash"))
        facts_set(&arm->evidence, "warmup", "", "covered", "0.01");
}

static void a_mail_that_is_a_little_too_long_is_cut_down(void **state)
{
    (void)state;
    FakeRun run = compare;
    run.adjust = far_faster;
    const char *text = fixture_write_and_report(&run, FORMAT_TEXT);
    assert_says(text, "timing began cold (3 of 30 arms).");
    assert_says(text, "A new connection costs far more");
    if (line_of(text, text + strlen(text) - 1) > 60)
        fail_msg("more than 60 lines:\n%s", text);
}

static void the_conditions_are_all_there(void **state)
{
    (void)state;
    static const char *const wanted[] = {"master at 0123456789ab; patched adds v2-0001-locks.patch",
                                         "gcc (Debian 12.2.0-14) 12.2.0",
                                         "-O2",
                                         "assertions off",
                                         "30 code layouts",
                                         "fsync=off",
                                         "work_mem=64MB",
                                         "each thread on one CPU",
                                         "in 8 rounds",
                                         "repeat/ has the SQL of the tables and scripts",
                                         "the tables that master built",
                                         "correction for 15 ratios"};
    const char *text = fixture_write_and_report(&compare, FORMAT_TEXT);
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_says(strstr(text, "Conditions"), wanted[i]);
    FakeRun shorter = compare;
    shorter.workloads = "update,select";
    assert_says(fixture_write_and_report(&shorter, FORMAT_TEXT),
                "SELECT value FROM bench WHERE id = :id;");
}

static void the_rest_is_ruled_out_by_the_widest_interval(void **state)
{
    (void)state;
    /* Four rounds at 1.002 and 0.998 in turn: 3.18 errors of 0.00115 are 0.37%. */
    assert_says(fixture_write_and_report(&(FakeRun){0}, FORMAT_TEXT),
                "The interval rules out a loss of more than 0.37% and a gain of more than 0.37%.");
    assert_says(fixture_write_and_report(&compare, FORMAT_TEXT),
                "For the rest, the intervals rule out");
    assert_silent(fixture_write_and_report(
                      &(FakeRun){.builds = "pg", .parts = "0,1", .format_1 = true}, FORMAT_TEXT),
                  "out a loss");
}

/* Three rounds at 0.05, 0.1 and 0.2 give 0.018 to 0.56, and p is 0.029. */
static void slow_and_noisy(const Cell *cell, size_t build, FakeArm *arm)
{
    arm->rounds = 3;
    for (size_t i = 0; build == 1 && cell->parts == 1 && i < arm->rounds; i++)
        arm->samples[i].transactions = 50 << i;
}

static void an_undecided_interval_far_from_1_is_explained(void **state)
{
    (void)state;
    FakeRun run = {.parts = "0,1,2", .adjust = slow_and_noisy};
    assert_says(fixture_write_and_report(&run, FORMAT_TEXT), "1 undecided interval is far from 1");
    run.parts = "1";
    assert_silent(fixture_write_and_report(&run, FORMAT_TEXT), "far from 1");
}

static void setup_fails(const Cell *cell, size_t build, FakeArm *arm)
{
    if (build == 0 || cell->parts == 0)
        return;
    arm->status = STATUS_FAILED;
    arm->rounds = 0;
    arm->message = "the setup failed";
    arm->log = "SET\npsql:t.sql:3: ERROR:  type \"money2\" does not exist\nLINE 1: CREATE";
}

static void a_failed_setup_is_told_in_psqls_words(void **state)
{
    (void)state;
    const char *text =
        fixture_write_and_report(&(FakeRun){.parts = "0,1,2", .adjust = setup_fails}, FORMAT_TEXT);
    assert_says(text, "psql:t.sql:3: ERROR: type \"money2\" does not exist");
    assert_says(text, "1 same, 0 undecided, 2 failed.");
    assert_says(text, "For the rest, the interval rules out");
}

static void baseline_is_skipped(const Cell *cell, size_t build, FakeArm *arm)
{
    if (build == 0 && cell->parts == 1) {
        arm->status = STATUS_SKIPPED;
        arm->rounds = 0;
    }
}

static void a_skipped_baseline_is_no_failure(void **state)
{
    (void)state;
    assert_silent(fixture_write_and_report(
                      &(FakeRun){.parts = "0,1", .adjust = baseline_is_skipped}, FORMAT_TEXT),
                  "failed");
}

static void loops(const Cell *cell, size_t build, FakeArm *arm)
{
    fake_arm_set_tps(arm, build == 0 ? 10000 : cell->parts, build);
    fake_arm_set_cpu(arm, build == 0 ? 100 : 125);
    stacks_add(&arm->profile, "main;insert;write", 10000);
    if (build == 1)
        stacks_add(&arm->profile, "main;insert;route;needless", 2500);
}

static void loops_and_saves(const Cell *cell, size_t build, FakeArm *arm)
{
    fake_arm_set_tps(arm, build == 0 ? 10000 : cell->parts, build);
    fake_arm_set_cpu(arm, build == 0 ? 100 : 125);
    stacks_add(&arm->profile, "main;insert;write", 9900);
    for (int32_t i = 0; build == 0 && i < 10; i++)
        stacks_add(&arm->profile, str_format("main;small%d", i), 10);
    if (build == 1)
        stacks_add(&arm->profile, "main;insert;route;needless", 2600);
}

static void no_share_of_a_change_is_over_100_percent(void **state)
{
    (void)state;
    const char *text = fixture_write_and_report(
        &(FakeRun){.parts = "8000", .adjust = loops_and_saves}, FORMAT_TEXT);
    assert_says(text, "which is all of that and more, as other code moved the other way.");
    assert_says(text, "The change is +26.0 us under insert > route > needless, and -1.00 us");
    assert_silent(text, "104%");
}

static void the_cause_follows_the_change(void **state)
{
    (void)state;
    const char *text =
        fixture_write_and_report(&(FakeRun){.parts = "8000", .adjust = loops}, FORMAT_TEXT);
    assert_says(text, "A transaction costs +25.0 us of server CPU. By function: needless +25.0 us "
                      "(called by route), which is 100% of that.");
    assert_says(text, "100% of it lies under insert > route > needless.");
    assert_silent(
        fixture_write_and_report(&(FakeRun){.parts = "10000", .adjust = loops}, FORMAT_TEXT),
        "needless");
}

static void a_small_change_may_be_layout(void **state)
{
    (void)state;
    static const char *const facts[][4] = {
        {"build", "master", "fingerprint", "a"}, {"build", "patched", "fingerprint", "b"}, {NULL}};
    assert_says(fixture_write_and_report(
                    &(FakeRun){.parts = "9730", .facts = facts, .adjust = loops}, FORMAT_TEXT),
                "code layout alone");
}

/* The count of partitions is that of the samples. A transaction takes 1 ms. */
static void plans_longer(const Cell *cell, size_t build, FakeArm *arm)
{
    fake_arm_set_tps(arm, build == 0 ? 1000 : 500, build);
    facts_set_real(&arm->evidence, "plan", "1", "samples", cell->parts);
    facts_set_real(&arm->evidence, "plan", "1", "planning_ms",
                   build == 0          ? 0.01
                   : cell->parts == 40 ? 50
                                       : 0.5);
}

static void planning_time_is_told_only_when_it_is_credible(void **state)
{
    (void)state;
    FakeRun run = {.parts = "41", .adjust = plans_longer};
    assert_says(fixture_write_and_report(&run, FORMAT_TEXT), "planning from");
    run.parts = "1";
    assert_silent(fixture_write_and_report(&run, FORMAT_TEXT), "planning from");
    run.parts = "40";
    assert_silent(fixture_write_and_report(&run, FORMAT_TEXT), "planning from");
}

static void conditions_of_many_builds_stay_short(void **state)
{
    (void)state;
    static const char *const facts[][4] = {
        {"default", "b", "jit", "on"},
        {"default", "c", "jit", "on"},
        {"default", "c", "x", "1"},
        {"setting", "*", "jit", "off"},
        {"build", "a", "configure",
         "'--with-a' '--with-b' '--with-c' '--with-d' '--with-e' '--with-f'"},
        {"build", "b", "configure", "'--with-z'"},
        {"build", "c", "configure", "'--with-z'"},
        {NULL}};
    const char *text =
        fixture_write_and_report(&(FakeRun){.builds = "a,b,c", .facts = facts}, FORMAT_TEXT);
    assert_says(text,
                "Defaults overridden on b, c: jit=on became off. Defaults overridden on c: x=1.");
    assert_says(text, "--with-e and more, in manifest.csv");
    assert_silent(text, "--with-f");
}

static void plain_is_slower(const Cell *cell, size_t build, FakeArm *arm)
{
    fake_arm_set_tps(arm, cell->parts == 0 && build == 1 ? 500 : 1000, build);
}

static void a_shared_plain_table_counts_once(void **state)
{
    (void)state;
    const FakeRun run = {.scheme = "hash,range", .parts = "0,10", .adjust = plain_is_slower};
    fixture_write("run", &run);
    ReportRequest request = fixture_request("run");
    request.fail_if_slower = 5;
    ReportTotals totals;
    assert_says(fixture_report(request, &totals), "1 slower, 2 same");
    assert_int_equal(totals.slower, 1);
}

static void plain_fails(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)build;
    if (str_equal(cell->workload, "bad") && (cell->parts == 0 || cell->parts == 20)) {
        arm->status = STATUS_FAILED;
        arm->rounds = 0;
    }
}

static void a_failed_baseline_is_not_the_arms_failure(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "partition_by", "t:id"}, {NULL}};
    const FakeRun run = {.builds = "pg",
                         .workloads = "good,bad",
                         .parts = "0,5,10,20",
                         .facts = facts,
                         .adjust = plain_fails};
    const char *text = fixture_write_and_report(&run, FORMAT_TEXT);
    assert_says(text, "3 same, 0 undecided, 1 failed, 2 with a failed baseline.");
    assert_says(text,
                "plain 1000 failed hash 5 1.000x (same) no ratio hash 10 1.000x (same) no ratio "
                "hash 20 1.000x (same) failed");
}

static void a_figure_that_was_not_measured_is_no_failure(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "metric", "server-cpu"}, {NULL}};
    assert_says(fixture_write_and_report(&(FakeRun){.facts = facts}, FORMAT_TEXT),
                "by server CPU: 0 faster, 0 slower, 0 same, 0 undecided, 1 with no ratio.");
}

static void answers_otherwise(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)cell;
    if (build == 1)
        facts_set(&arm->evidence, "answers", "", "statement", "SELECT 1");
}

static void differing_answers_count_once_for_a_shared_table(void **state)
{
    (void)state;
    FakeRun run = {.scheme = "hash,range,list", .adjust = answers_otherwise};
    const char *text = fixture_write_and_report(&run, FORMAT_TEXT);
    assert_says(text, "answers otherwise than master in insert, hash");
    assert_silent(text, "answers otherwise than master in insert, range");
    assert_silent(text, "So do");
    run.clients = "1,2,3";
    assert_says(fixture_write_and_report(&run, FORMAT_TEXT), "So does 1 more, which");
    run.clients = "1,2,3,4";
    assert_says(fixture_write_and_report(&run, FORMAT_TEXT), "So do 2 more, which");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_default_comparison_fits_in_a_mail),
        FIXTURE_TEST(a_mail_that_is_a_little_too_long_is_cut_down),
        FIXTURE_TEST(the_conditions_are_all_there),
        FIXTURE_TEST(the_rest_is_ruled_out_by_the_widest_interval),
        FIXTURE_TEST(an_undecided_interval_far_from_1_is_explained),
        FIXTURE_TEST(a_failed_setup_is_told_in_psqls_words),
        FIXTURE_TEST(a_skipped_baseline_is_no_failure),
        FIXTURE_TEST(the_cause_follows_the_change),
        FIXTURE_TEST(no_share_of_a_change_is_over_100_percent),
        FIXTURE_TEST(a_small_change_may_be_layout),
        FIXTURE_TEST(planning_time_is_told_only_when_it_is_credible),
        FIXTURE_TEST(conditions_of_many_builds_stay_short),
        FIXTURE_TEST(a_shared_plain_table_counts_once),
        FIXTURE_TEST(a_failed_baseline_is_not_the_arms_failure),
        FIXTURE_TEST(a_figure_that_was_not_measured_is_no_failure),
        FIXTURE_TEST(differing_answers_count_once_for_a_shared_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
