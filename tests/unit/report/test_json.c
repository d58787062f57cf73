/* The list for dashboards. */
#include "fixture.h"

#include "base/mem.h"

static void costs_double(const Cell *cell, size_t build, FakeArm *arm)
{
    fake_arm_set_cpu(arm, build == 0 ? 100 : 200);
    arm->status = cell->parts == 7 ? STATUS_CRASHED : STATUS_OK;
}

static void bigger_is_better_under_a_name_that_stays(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "metric", "server-cpu"}, {NULL}};
    static const char entry[] =
        "{\"name\": \"insert, hash, 10 partitions, 4 clients, prepared: patched against build "
        "master, server-cpu\", \"unit\": \"x\", \"value\": 0.5, ";
    FakeRun run = {.parts = "10", .facts = facts, .adjust = costs_double};
    assert_says(fixture_write_and_report(&run, FORMAT_JSON), entry);
    run.parts = "0,7,10";
    run.clients = "1,4";
    const char *json = fixture_write_and_report(&run, FORMAT_JSON);
    assert_says(json, entry);
    assert_says(json, "\"extra\": \"slower; 95% interval 0.");
    assert_silent(json, "7 partitions");
    assert_silent(json, "nan");
}

static void names_stay_text(void **state)
{
    (void)state;
    assert_says(fixture_write_and_report(&(FakeRun){.builds = "a\"b,c\\d\te"}, FORMAT_JSON),
                ": c\\\\d e against build a\\\"b, tps\"");
    assert_string_equal(fixture_write_and_report(&(FakeRun){.builds = "pg"}, FORMAT_JSON), "[]\n");
}

/* The rounds' ratios are 1, 1, 16 and 16. */
static void erratic(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)cell;
    for (size_t i = 0; i < arm->rounds; i++)
        arm->samples[i].transactions = build == 1 && i >= 2 ? 16000 : 1000;
}

static void the_range_is_the_intervals_two_ends(void **state)
{
    (void)state;
    const FakeRun run = {.adjust = erratic};
    const char *csv = fixture_write_and_report(&run, FORMAT_CSV);
    assert_says(fixture_write_and_report(&run, FORMAT_JSON),
                str_format("\"range\": \"%s to %s\",", fixture_field(csv, 1, "ratio_lo"),
                           fixture_field(csv, 1, "ratio_hi")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(bigger_is_better_under_a_name_that_stays),
        FIXTURE_TEST(names_stay_text),
        FIXTURE_TEST(the_range_is_the_intervals_two_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
