/* Ratios, verdicts and the gate, for each kind of metric. */
#include "fake_run.h"

#include <math.h>

#include "base/mem.h"

static const Ratio *patched(const Analysis *analysis, size_t cell, Metric metric)
{
    return arm_ratio(&analysis->points[cell].arms[1], AXIS_BUILD, metric);
}

/* The count of partitions is patched's cost, as a percentage of master's. */
static void costs(const Cell *cell, size_t build, FakeArm *arm)
{
    const double factor = build == 0 ? 1 : cell->parts / 100.0;
    fake_arm_set_cpu(arm, 200 * factor);
    fake_arm_set_instructions(arm, 50000 * factor, build);
    arm->pace = factor;
    for (size_t i = 0; i < arm->rounds; i++) {
        arm->samples[i].max_ms = arm->samples[i].planning_ms = 3 * factor;
        arm->samples[i].blocks_read = 3000 * factor;
        arm->samples[i].peak_backend_bytes = 3e7 * factor;
    }
}

static void a_higher_cost_is_slower(void **state)
{
    (void)state;
    for (Metric metric = METRIC_SERVER_CPU; metric < metric_count(); metric++) {
        const char *const facts[][4] = {{"run", "", "metric", metric_name(metric)}, {NULL}};
        const FakeRun run = {.parts = "50,200", .facts = facts, .adjust = costs};
        const Analysis *analysis = fixture_analyse(&run, 10);
        assert_near(patched(analysis, 0, metric)->estimate.value, 0.5, 0.02);
        assert_near(ratio_gain(patched(analysis, 1, metric)).value, 0.5, 0.02);
        assert_int_equal(patched(analysis, 0, metric)->verdict, VERDICT_FASTER);
        assert_int_equal(patched(analysis, 1, metric)->verdict, VERDICT_SLOWER);
        assert_int_equal(patched(analysis, 1, METRIC_TPS)->verdict, VERDICT_SAME);
        assert_true(patched(analysis, 1, metric)->too_slow);
        assert_int_equal(analysis->too_slow, 1);
        assert_int_equal(analysis->unjudged, 0);
    }
}

/* 2^20 ns is where a bucket starts, and the widest for its size. */
static void across_a_bucket_edge(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)cell;
    arm->pace = build == 0 ? 1.048575 : 1.048577;
    if (build == 2)
        arm->pace = 1.048575 * 1.01;
}

static void a_bucket_edge_is_no_change_of_the_median_and_the_mean_is_exact(void **state)
{
    (void)state;
    const char *const p50[][4] = {{"run", "", "metric", "p50"}, {NULL}};
    const char *const mean[][4] = {{"run", "", "metric", "mean"}, {NULL}};
    FakeRun run = {.builds = "a,b,c", .facts = p50, .adjust = across_a_bucket_edge};
    const Ratio *ratio = patched(fixture_analyse(&run, NAN), 0, metric_find("p50"));
    assert_true(ratio->estimate.value > 1.02 && ratio->interval.low < 1);
    assert_int_equal(ratio->verdict, VERDICT_UNDECIDED);
    run.facts = mean;
    const ArmAnalysis *arms = fixture_analyse(&run, NAN)->points[0].arms;
    assert_near(arms[0].figures.metrics[metric_find("mean")].value, 1.048575, 1e-9);
    assert_int_equal(arm_ratio(&arms[1], AXIS_BUILD, metric_find("mean"))->verdict, VERDICT_SAME);
    assert_near(arm_ratio(&arms[2], AXIS_BUILD, metric_find("mean"))->estimate.value, 1.01, 1e-6);
}

static void instructions_have_a_margin_of_their_own(void **state)
{
    (void)state;
    const Analysis *analysis =
        fixture_analyse(&(FakeRun){.parts = "100,101", .adjust = costs}, 0.5);
    assert_int_equal(patched(analysis, 0, METRIC_INSTRUCTIONS)->verdict, VERDICT_SAME);
    assert_int_equal(patched(analysis, 1, METRIC_INSTRUCTIONS)->verdict, VERDICT_SLOWER);
    assert_near(patched(analysis, 1, METRIC_INSTRUCTIONS)->estimate.value, 1.01, 1e-6);
    assert_int_equal(analysis->too_slow, 0); /* the gate judges tps */
}

/* Patched is 10% ahead in the odd rounds, and 10% behind in the even ones. */
static void two_layouts(const Cell *cell, size_t build, FakeArm *arm)
{
    arm->rounds = cell->parts == 2 ? 2 : 8;
    for (size_t i = 0; i < arm->rounds; i++) {
        arm->samples[i].transactions = build == 0 ? 100000 : i % 2 == 0 ? 110000 : 90000;
        arm->samples[i].layout = cell->parts == 1 ? (int32_t)i % 2 + 1 : 0;
    }
}

static void rounds_that_share_a_layout_count_as_one(void **state)
{
    (void)state;
    const Analysis *analysis =
        fixture_analyse(&(FakeRun){.parts = "0,1,2", .adjust = two_layouts}, NAN);
    assert_int_equal(patched(analysis, 0, METRIC_TPS)->estimate.rounds, 8);
    const Estimate shared = patched(analysis, 1, METRIC_TPS)->estimate;
    assert_int_equal(shared.rounds, 2);
    assert_near(shared.value, 1, 1e-9);
    assert_near(shared.log_error, patched(analysis, 2, METRIC_TPS)->estimate.log_error, 1e-3);
}

static void per_mille(const Cell *cell, size_t build, FakeArm *arm)
{
    fake_arm_set_tps(arm, build == 0 ? 100000 : 100.0 * cell->parts, 0);
}

static void a_small_change_in_one_layout_could_be_layout(void **state)
{
    (void)state;
    static const char *const one[][4] = {
        {"build", "master", "fingerprint", "a"}, {"build", "patched", "fingerprint", "b"}, {NULL}};
    static const char *const many[][4] = {{"build", "master", "fingerprint", "a"},
                                          {"build", "patched", "fingerprint", "b"},
                                          {"build", "*", "layouts", "30"},
                                          {NULL}};
    static const char *const alike[][4] = {{"build", "*", "fingerprint", "a"}, {NULL}};
    FakeRun run = {.parts = "900,975,1000", .facts = one, .adjust = per_mille};
    const Analysis *analysis = fixture_analyse(&run, NAN);
    for (size_t cell = 0; cell < 3; cell++)
        assert_int_equal(patched(analysis, cell, METRIC_TPS)->may_be_layout, cell == 1);
    run.facts = many;
    assert_false(patched(fixture_analyse(&run, NAN), 1, METRIC_TPS)->may_be_layout);
    run.facts = alike;
    assert_false(patched(fixture_analyse(&run, NAN), 1, METRIC_TPS)->may_be_layout);
}

static void other_modules(const Cell *cell, size_t build, FakeArm *arm)
{
    fake_arm_set_tps(arm, build == 0 ? 100000 : 97500, 0);
    facts_set(&arm->evidence, "modules", "", "digest", build == 1 && cell->parts == 1 ? "b" : "a");
}

static void a_changed_module_has_one_layout(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"build", "*", "layouts", "30"}, {NULL}};
    const Analysis *analysis =
        fixture_analyse(&(FakeRun){.parts = "0,1", .facts = facts, .adjust = other_modules}, NAN);
    assert_false(patched(analysis, 0, METRIC_TPS)->may_be_layout);
    assert_true(patched(analysis, 1, METRIC_TPS)->may_be_layout);
}

static void patched_fails(const Cell *cell, size_t build, FakeArm *arm)
{
    costs(cell, build, arm);
    for (size_t i = 0; i < arm->rounds; i++)
        arm->samples[i].serialization_failures = build == 1 ? 300 : 0;
}

static void failing_transactions_wins_no_latency(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "metric", "p99"}, {NULL}};
    const FakeRun run = {.parts = "50,100,200", .facts = facts, .adjust = patched_fails};
    const Analysis *analysis = fixture_analyse(&run, 10);
    assert_int_equal(patched(analysis, 0, METRIC_P99)->verdict, VERDICT_UNDECIDED);
    assert_string_equal(patched(analysis, 1, METRIC_P99)->withheld, "failed-transactions");
    assert_true(patched(analysis, 2, METRIC_P99)->too_slow);
    assert_int_equal(analysis->unjudged, 2);
}

/* With 4 clients only patched skips transactions, and with 8 both do. */
static void skips(const Cell *cell, size_t build, FakeArm *arm)
{
    costs(cell, build, arm);
    for (size_t i = 0; i < arm->rounds; i++)
        arm->samples[i].skipped = build == 1 || cell->clients == 8 ? 5 : 0;
}

static void skipping_transactions_wins_no_latency(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "metric", "p99"}, {NULL}};
    FakeRun run = {.parts = "50,100,200", .facts = facts, .adjust = skips};
    const Analysis *analysis = fixture_analyse(&run, NAN);
    assert_int_equal(patched(analysis, 0, METRIC_P99)->verdict, VERDICT_UNDECIDED);
    assert_string_equal(patched(analysis, 1, METRIC_P99)->withheld, "skipped-transactions");
    assert_int_equal(patched(analysis, 2, METRIC_P99)->verdict, VERDICT_SLOWER);
    run.clients = "8";
    analysis = fixture_analyse(&run, NAN);
    assert_string_equal(patched(analysis, 2, METRIC_P99)->withheld, "skipped-transactions");
}

static void counted_cold(const Cell *cell, size_t build, FakeArm *arm)
{
    costs(cell, build, arm);
    const bool warm = cell->parts == 300 && build == 0;
    facts_set(&arm->evidence, "instructions", "", "covered", warm ? "1" : "0.2");
}

static void cold_instructions_show_only_a_change_between_equally_cold_sides(void **state)
{
    (void)state;
    const Analysis *analysis =
        fixture_analyse(&(FakeRun){.parts = "100,200,300", .adjust = counted_cold}, NAN);
    assert_string_equal(patched(analysis, 0, METRIC_INSTRUCTIONS)->withheld, "cold");
    assert_int_equal(patched(analysis, 1, METRIC_INSTRUCTIONS)->verdict, VERDICT_SLOWER);
    assert_int_equal(patched(analysis, 2, METRIC_INSTRUCTIONS)->verdict, VERDICT_UNDECIDED);
}

/* 3.4 us against 3.6 us would be printed so. */
static void rounded_planning(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)cell;
    for (size_t i = 0; i < arm->rounds; i++)
        arm->samples[i].planning_ms = build == 0 ? 0.003 : 0.004;
}

static void one_step_of_explains_rounding_is_no_change(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "metric", "planning"}, {NULL}};
    const Analysis *analysis =
        fixture_analyse(&(FakeRun){.facts = facts, .adjust = rounded_planning}, NAN);
    assert_int_equal(patched(analysis, 0, METRIC_PLANNING)->verdict, VERDICT_UNDECIDED);
    assert_true(patched(analysis, 0, METRIC_PLANNING)->interval.low < 3.6 / 3.4);
}

static void plain_is_slower(const Cell *cell, size_t build, FakeArm *arm)
{
    fake_arm_set_tps(arm, cell->parts == 0 && build == 1 ? 500 : 1000, build);
}

static void schemes_share_the_plain_tables_ratio(void **state)
{
    (void)state;
    const FakeRun run = {.scheme = "hash,range", .parts = "0,10", .adjust = plain_is_slower};
    const Analysis *analysis = fixture_analyse(&run, NAN);
    assert_false(patched(analysis, 0, METRIC_TPS)->repeated);
    assert_true(patched(analysis, 2, METRIC_TPS)->repeated);
    assert_int_equal(patched(analysis, 2, METRIC_TPS)->verdict, VERDICT_SLOWER);
    assert_near(patched(analysis, 2, METRIC_TPS)->estimate.value, 0.5, 0.002);
}

static void only_cells_of_one_comparison_are_paired(void **state)
{
    (void)state;
    FakeRun run = {.builds = "pg", .parts = "0,10"};
    assert_true(fixture_analyse(&run, NAN)->ratios[0].paired);
    run.format_1 = true;
    assert_false(fixture_analyse(&run, NAN)->ratios[0].paired);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_higher_cost_is_slower),
        FIXTURE_TEST(a_bucket_edge_is_no_change_of_the_median_and_the_mean_is_exact),
        FIXTURE_TEST(instructions_have_a_margin_of_their_own),
        FIXTURE_TEST(rounds_that_share_a_layout_count_as_one),
        FIXTURE_TEST(a_small_change_in_one_layout_could_be_layout),
        FIXTURE_TEST(a_changed_module_has_one_layout),
        FIXTURE_TEST(failing_transactions_wins_no_latency),
        FIXTURE_TEST(skipping_transactions_wins_no_latency),
        FIXTURE_TEST(cold_instructions_show_only_a_change_between_equally_cold_sides),
        FIXTURE_TEST(one_step_of_explains_rounding_is_no_change),
        FIXTURE_TEST(schemes_share_the_plain_tables_ratio),
        FIXTURE_TEST(only_cells_of_one_comparison_are_paired),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
