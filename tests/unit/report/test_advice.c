/* How many partitions, and which design. */
#include "fixture.h"

#include "base/mem.h"

static void fading(const Cell *cell, size_t build, FakeArm *arm)
{
    const bool pruned = str_equal(cell->workload, "scan") && str_equal(cell->scheme, "range");
    const double speeds[] = {10000, 9500, 9000, 5000};
    fake_arm_set_tps(arm, pruned ? 30000 : speeds[cell->parts / 100], build + (cell->parts > 0));
}

static void unsteady(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)build;
    arm->samples[0].transactions /= cell->parts > 0 ? 2 : 1;
}

static void the_largest_count_is_one_that_the_interval_bears_out(void **state)
{
    (void)state;
    FakeRun run = {.builds = "pg", .parts = "0,100,300", .adjust = fading};
    assert_says(fixture_write_and_report(&run, FORMAT_TEXT),
                "against the plain table - 100 partitions are 5.0% slower, 300 are 2.0 times "
                "slower; 100 surely "
                "keep 90%. ");
    run.parts = "0,100,200,300";
    assert_says(fixture_write_and_report(&run, FORMAT_TEXT),
                "100 surely keep 90%; the intervals cannot decide for 200.");
    run.parts = "0,300";
    assert_says(fixture_write_and_report(&run, FORMAT_TEXT),
                "table - 300 partitions are 2.0 times slower. ");
    run.parts = "0,100";
    run.adjust = unsteady;
    assert_silent(fixture_write_and_report(&run, FORMAT_TEXT), "What partitions cost");
}

static void ignores_parts(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)cell;
    (void)build;
    facts_set(&arm->evidence, "tables", "", "partitions", "12");
}

static void a_setup_that_ignores_the_count_gets_no_advice(void **state)
{
    (void)state;
    assert_silent(
        fixture_write_and_report(
            &(FakeRun){.builds = "pg", .parts = "0,100", .adjust = ignores_parts}, FORMAT_TEXT),
        "partitions cost");
}

static void each_design_has_a_row(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "partition_by", "orders:day"}, {NULL}};
    const FakeRun run = {.builds = "pg",
                         .workloads = "insert,scan",
                         .scheme = "hash,range",
                         .parts = "0,300",
                         .facts = facts,
                         .adjust = fading};
    const char *text = fixture_write_and_report(&run, FORMAT_MARKDOWN);
    assert_says(text, "| design | insert | scan |");
    assert_says(text, "| hash 300 | **0.500x (slower)** | **0.500x (slower)** | | range 300 | "
                      "**0.500x (slower)** | "
                      "**3.00x (faster)** |");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_largest_count_is_one_that_the_interval_bears_out),
        FIXTURE_TEST(a_setup_that_ignores_the_count_gets_no_advice),
        FIXTURE_TEST(each_design_has_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
