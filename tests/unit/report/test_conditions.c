/* What the conditions say of settings, scripts and variables. */
#include "fixture.h"

static void commits_by_cell(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)build;
    facts_set(&arm->evidence, "setting", "", "synchronous_commit",
              cell->parts == 0 ? "off" : "local");
    if (cell->parts == 0)
        facts_set(&arm->evidence, "setting", "", "fsync", "on");
}

static void a_setting_that_varies_is_not_given_as_on(void **state)
{
    (void)state;
    const char *text = fixture_write_and_report(
        &(FakeRun){.parts = "0,10", .adjust = commits_by_cell}, FORMAT_TEXT);
    assert_says(text, "fsync varies by cell, synchronous_commit varies by cell (off, local),");
}

static void each_build_has_its_own_sql(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"statement", "insert", "1", "SELECT 1;"},
                                           {"script", "insert", "1", "one"},
                                           {"statement", "patched:insert", "1", "SELECT 2;"},
                                           {"script", "patched:insert", "1", "two"},
                                           {NULL}};
    const char *text = fixture_write_and_report(&(FakeRun){.facts = facts}, FORMAT_TEXT);
    assert_says(text, "- master: scripts one. - patched: scripts two.");
    assert_says(text, "-- master SELECT 1; -- patched SELECT 2;");
    assert_silent(text, "No difference");
}

static void shared_variables_are_given(void **state)
{
    (void)state;
    static const char *const facts[][4] = {
        {"variable", "*", "foo", "7"}, {"size", "*", "rows", "2000"}, {NULL}};
    assert_says(fixture_write_and_report(&(FakeRun){.facts = facts}, FORMAT_TEXT),
                "run with :foo=7, :rows=2000.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_setting_that_varies_is_not_given_as_on),
        FIXTURE_TEST(each_build_has_its_own_sql),
        FIXTURE_TEST(shared_variables_are_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
