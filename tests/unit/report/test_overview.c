#include "fixture.h"

#include <string.h>

#include "report/overview.h"

/* With single spaces. */
static const char *overview_of(const char *names)
{
    Error err = {0};
    Text output = {0};
    assert_succeeded(overview_add(fixture_request(names).folders, &output, &err), &err);
    char *text = text_take(&output);
    while (strstr(text, "  ") != NULL)
        text = str_replaced(text, "  ", " ");
    return text;
}

static void doubles_or_hangs(const Cell *cell, size_t build, FakeArm *arm)
{
    fake_arm_set_tps(arm, build == 1 ? 2000 : 1000, build);
    if (build == 1 && cell->clients == 2)
        arm->status = STATUS_TIMEOUT;
    arm->samples[0].deadlocks = build == 1 ? 23 : 0;
}

static void ratios_stand_beside_the_published_ones_of_like_cells(void **state)
{
    (void)state;
    static const char *const facts[][4] = {
        {"run", "", "experiment", "insert-hash"}, {"run", "", "title", "A, B"}, {NULL}};
    fixture_write("one", &(FakeRun){.workloads = "insert-hash",
                                    .parts = "100,7",
                                    .facts = facts,
                                    .adjust = doubles_or_hangs});
    fixture_write("two", &(FakeRun){.clients = "1,2", .adjust = doubles_or_hangs});
    /* 15522 / 6956 and 3838 / 2892 */
    assert_string_equal(
        overview_of("one,two"),
        "Summary: 3 faster, 0 slower, 0 the same, 0 undecided, 1 not measured.\n"
        "Each ratio is tps over master's.\n\n"
        " ratio 95% interval verdict published\n"
        "one: A, B\n"
        " 100 partitions 2.00 1.99 to 2.01 faster 2.23 [1], 1.33 [2]\n"
        " 7 partitions 2.00 1.99 to 2.01 faster\n"
        "two:\n"
        " 1 client 2.00 1.99 to 2.01 faster\n"
        " 2 clients timeout on patched\n\n"
        "Published ratios are patched over master, on other hardware and other commits:\n"
        " [1] Tomas Vondra, xeon e5-2620v4 logged\n"
        " [2] Tomas Vondra, i5-2500k logged\n");
}

static void a_shared_plain_table_counts_once(void **state)
{
    (void)state;
    fixture_write("one",
                  &(FakeRun){.scheme = "hash,range", .clients = "1,2", .adjust = doubles_or_hangs});
    assert_says(overview_of("one"), "1 faster, 0 slower, 0 the same, 0 undecided, 1 not measured");
}

static void its_own_remarks_stay_out_of_the_published_column(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "shape", "deadlocks"}, {NULL}};
    fixture_write("one", &(FakeRun){.parts = "4", .facts = facts, .adjust = doubles_or_hangs});
    fixture_write("two", &(FakeRun){.builds = "pg", .parts = "0,8"});
    const char *text = overview_of("one,two");
    assert_says(text, "deadlocks: 23, against 0");
    assert_says(text, "two: (tps over the baseline's) 8 partitions, against parts 0 1.00");
    assert_silent(text, "published");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(ratios_stand_beside_the_published_ones_of_like_cells),
        FIXTURE_TEST(a_shared_plain_table_counts_once),
        FIXTURE_TEST(its_own_remarks_stay_out_of_the_published_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
