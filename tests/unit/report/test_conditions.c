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

static void the_drivers_host_is_not_given_as_a_running_servers(void **state)
{
    (void)state;
    static const char *const facts[][4] = {
        {"build", "patched", "server", "running"}, {"host", "", "cpu", "Z80"}, {NULL}};
    const char *text = fixture_write_and_report(&(FakeRun){.facts = facts}, FORMAT_TEXT);
    assert_says(
        text,
        "patched is a running server, whose hardware is not recorded. The driver's host: Z80");
    assert_silent(text, "master is a running server");
}

static void shared_variables_are_given(void **state)
{
    (void)state;
    static const char *const facts[][4] = {
        {"variable", "*", "foo", "7"}, {"size", "*", "rows", "2000"}, {NULL}};
    assert_says(fixture_write_and_report(&(FakeRun){.facts = facts}, FORMAT_TEXT),
                "run with :foo=7, :rows=2000.");
}

static void costs_more(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)cell;
    fake_arm_set_cpu(arm, build == 0 ? 100 : 200);
}

static void costs_alike(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)build;
    costs_more(cell, 0, arm);
}

static const char *diff_of(ReportFormat format)
{
    Error err = {0};
    Text output = {0};
    assert_true(report_diff(fixture_path("before"), fixture_path("after"), format, &output, &err));
    return text_take(&output);
}

static void a_diff_names_its_metric_and_shows_no_digest(void **state)
{
    (void)state;
    static const char *const before[][4] = {{"run", "", "metric", "server-cpu"},
                                            {"run", "", "inputs", "d1"},
                                            {"run", "", "method_digest", "d0"},
                                            {"input", "", "matrix or method", "d1"},
                                            {NULL}};
    static const char *const after[][4] = {{"run", "", "metric", "server-cpu"},
                                           {"run", "", "inputs", "d2"},
                                           {"run", "", "method_digest", "d0"},
                                           {"input", "", "matrix or method", "d2"},
                                           {NULL}};
    fixture_write("before", &(FakeRun){.facts = before, .adjust = costs_alike});
    fixture_write("after", &(FakeRun){.facts = after, .adjust = costs_more});
    assert_says(diff_of(FORMAT_TEXT), "patched server CPU ratio 1.000x 2.00x");
    assert_says(diff_of(FORMAT_TEXT), "Options and scripts: no difference.");
    assert_string_equal(fixture_field(diff_of(FORMAT_CSV), 1, "metric"), "server-cpu");
    ReportRequest request = fixture_request("after");
    request.out = fixture_path("out");
    fixture_report(request, NULL);
    assert_says(fixture_read("out/plot-data/table.csv"), "server CPU (less is better)");
    fixture_write(
        "grid", &(FakeRun){.parts = "0,1", .clients = "1,4", .facts = after, .adjust = costs_more});
    request.folders = fixture_request("grid").folders;
    fixture_report(request, NULL);
    assert_says(fixture_read("out/plot-data/heatmap.csv"), "server CPU (less is better)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_setting_that_varies_is_not_given_as_on),
        FIXTURE_TEST(each_build_has_its_own_sql),
        FIXTURE_TEST(the_drivers_host_is_not_given_as_a_running_servers),
        FIXTURE_TEST(shared_variables_are_given),
        FIXTURE_TEST(a_diff_names_its_metric_and_shows_no_digest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
