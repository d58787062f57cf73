/* The derived files, drawn by whichever gnuplot is on PATH. */
#include "fixture.h"

#include <string.h>

#include "base/file.h"
#include "base/mem.h"

/* It would end a quoted string of gnuplot's, if it ever stood in one. */
#define OUT "it's \"out\""

static const char *const pictures[] = {"table",   "partitions", "clients", "heatmap",
                                       "latency", "statements", "timeline"};

static void need_gnuplot(void)
{
    char *gnuplot = path_find_program("gnuplot");
    const bool found = gnuplot != NULL;
    if (!found)
        skip();
}

static void derive(const char *run, const char *out, bool draw)
{
    ReportRequest request = fixture_request(run);
    request.out = fixture_path(out);
    request.skip_plots = !draw;
    fixture_report(request, NULL);
}

static const char *name_of(const char *folder, const char *picture, const char *format)
{
    return str_format("%s/%s.%s", folder, picture, format);
}

static void one_failure(const Cell *cell, size_t build, FakeArm *arm)
{
    arm->statements = 2;
    if (cell->parts == 100 && build == 1) {
        arm->status = STATUS_TIMEOUT;
        arm->log = "LOG: <b>stuck</b>";
    }
    facts_set(&arm->evidence, "plan", "1", "text", "Seq Scan (a < 1)");
}

static void every_picture_shows_names_and_failures(void **state)
{
    (void)state;
    need_gnuplot();
    const FakeRun run = {.builds = "=a_b,`touch x`\"@<i>%s",
                         .parts = "0,100",
                         .clients = "1,4",
                         .adjust = one_failure};
    fixture_write("run", &run);
    derive("run", OUT, true);
    for (size_t i = 0; i < COUNT_OF(pictures); i++) {
        const char *svg = fixture_read(name_of(OUT, pictures[i], "svg"));
        assert_says(svg, "insert, hash");
        assert_says(svg, "timeout");
        assert_says(svg, "=a_b");
        assert_says(svg, "`touch x`\"@&lt;i");
        assert_true(str_starts_with(fixture_read(name_of(OUT, pictures[i], "png")), "\x89PNG"));
    }
    assert_false(file_exists(fixture_path(OUT "/x")));
    assert_says(fixture_read(OUT "/summary.csv"), ",'=a_b,");
    assert_silent(fixture_read(OUT "/plot-data/table.csv"), ",=");
    const char *page = fixture_read(OUT "/report.html");
    assert_says(page, "data:image/svg+xml");
    assert_says(page, "LOG: &lt;b&gt;stuck");
    assert_says(page, "Seq Scan (a &lt; 1)");
    assert_says(page, "partbench run --time 4");
    assert_silent(page, "<i>");
    assert_silent(page, fixture_path(""));
}

/* gnuplot reads "1e+06" from a column, but does not convert it from a string. */
static void needless_loop(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)cell;
    for (size_t i = 0; i < arm->rounds; i++) {
        arm->samples[i].transactions = arm->samples[i].loaded_transactions =
            build == 0 ? 1000 : 800;
        arm->samples[i].seconds = 0.001;
    }
    fake_arm_set_cpu(arm, build == 0 ? 100 : 125);
    arm->stretches = 5;
    stacks_add(&arm->profile, "main;write", 10000);
    if (build == 1)
        stacks_add(&arm->profile, "main;needless", 2500);
}

static void a_change_is_drawn_with_its_cause(void **state)
{
    (void)state;
    need_gnuplot();
    fixture_write("run", &(FakeRun){.parts = "0,1", .adjust = needless_loop});
    derive("run", "run", true);
    assert_says(fixture_read("run/ratios.svg"), "x (slower)");
    assert_says(fixture_read("run/cause.svg"), "needless");
    assert_silent(fixture_read("run/cause.svg"), "all other functions");
    assert_says(fixture_read("run/series.svg"), "patched");
    assert_says(fixture_read("run/plot-data/partitions.csv"), "1e+06");
    assert_says(fixture_read("run/partitions.svg"), "1M");
    assert_false(file_exists(fixture_path("run/clients.svg")));
    assert_false(file_exists(fixture_path("run/heatmap.svg")));
    const char *page = fixture_read("run/report.html");
    assert_true(strstr(page, "<img") < strstr(page, ">Tables<"));
}

static void apart(const Cell *cell, size_t build, FakeArm *arm)
{
    fake_arm_set_tps(arm, str_equal(cell->workload, "slow") ? 100 : 60000, build);
}

static void panels_share_their_y_axis(void **state)
{
    (void)state;
    need_gnuplot();
    fixture_write("run", &(FakeRun){.workloads = "slow,quick", .parts = "0,1", .adjust = apart});
    derive("run", "run", true);
    const char *top_tick = strstr(fixture_read("run/partitions.svg"), ">100k<");
    assert_non_null(top_tick);
    assert_non_null(strstr(top_tick + 1, ">100k<"));
}

static void all_fail(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)cell;
    (void)build;
    arm->status = STATUS_CRASHED;
    arm->rounds = 0;
}

static void a_run_without_figures_is_drawn_the_same_twice(void **state)
{
    (void)state;
    need_gnuplot();
    fixture_write("run", &(FakeRun){.parts = "0,1", .adjust = all_fail});
    derive("run", "first", true);
    derive("run", "second", true);
    assert_says(fixture_read("first/partitions.svg"), "crashed");
    assert_says(fixture_read("first/timeline.svg"), "crashed");
    assert_string_equal(fixture_read("first/report.html"), fixture_read("second/report.html"));
}

static void only_stale_pictures_are_removed(void **state)
{
    (void)state;
    static const char *const planted[] = {"out/table.svg", "out/timeline-2.png", "out/mine.svg"};
    Error err = {0};
    fixture_write("large", &(FakeRun){.parts = "0,1,2,3,4", .clients = "1,2,3,4"});
    fixture_write("small", &(FakeRun){0});
    derive("large", "out", false);
    for (size_t i = 0; i < COUNT_OF(planted); i++)
        assert_true(file_write_string(fixture_path(planted[i]), "picture", &err));
    derive("large", "out", false);
    assert_true(file_exists(fixture_path("out/timeline-2.png")));
    derive("small", "out", false);
    assert_false(file_exists(fixture_path("out/table.svg")));
    assert_false(file_exists(fixture_path("out/timeline-2.png")));
    assert_false(file_exists(fixture_path("out/plot-data/timeline-2.csv")));
    assert_true(file_exists(fixture_path("out/mine.svg")));
}

static void the_page_comes_without_gnuplot(void **state)
{
    (void)state;
    const char *search = getenv("PATH");
    const char *saved = str_copy(search != NULL ? search : "");
    fixture_write("run", &(FakeRun){0});
    setenv("PATH", fixture_path("nowhere"), 1);
    derive("run", "run", true);
    setenv("PATH", saved, 1);
    assert_says(fixture_read("run/report.html"), "With gnuplot installed");
    assert_says(fixture_read("run/report.txt"), "master tps 1000");
}

static void output_survives_a_failed_write(void **state)
{
    (void)state;
    fixture_write("run", &(FakeRun){0});
    ReportRequest request = fixture_request("run");
    request.out = fixture_path("run/manifest.csv/below");
    Error err = {0};
    Text output = {0};
    ReportTotals totals;
    assert_false(report_make(&request, &output, &totals, &err));
    assert_int_equal(totals.finished, 1);
    assert_says(text_take(&output), "master tps 1000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_picture_shows_names_and_failures),
        FIXTURE_TEST(a_change_is_drawn_with_its_cause),
        FIXTURE_TEST(panels_share_their_y_axis),
        FIXTURE_TEST(a_run_without_figures_is_drawn_the_same_twice),
        FIXTURE_TEST(only_stale_pictures_are_removed),
        FIXTURE_TEST(the_page_comes_without_gnuplot),
        FIXTURE_TEST(output_survives_a_failed_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
