/* Several folders: the shards of one run, and the difference between two runs. */
#include "fixture.h"

#include "base/tree.h"
#include "base/mem.h"

static void write_shards(FakeRun run)
{
    static const char *const names[] = {"one", "two", "three"};
    run.parts = "0,10,100";
    run.shards = (int32_t)COUNT_OF(names);
    for (run.shard = 1; run.shard <= run.shards; run.shard++)
        fixture_write(names[run.shard - 1], &run);
}

static void shards_merge_into_the_whole_matrix(void **state)
{
    (void)state;
    write_shards((FakeRun){0});
    const char *whole = fixture_write_and_report(&(FakeRun){.parts = "0,10,100"}, FORMAT_CSV);
    ReportRequest request = fixture_request("three,one,two");
    request.format = FORMAT_CSV;
    ReportTotals totals;
    assert_string_equal(fixture_report(request, &totals), whole);
    assert_int_equal(totals.finished, 3);
    assert_int_equal(totals.missing, 0);
}

static void gaps_and_doubles_are_named(void **state)
{
    (void)state;
    write_shards((FakeRun){0});
    ReportTotals totals;
    const char *text = fixture_report(fixture_request("one,three,one"), &totals);
    assert_int_equal(totals.finished, 2);
    assert_int_equal(totals.missing, 1);
    assert_says(text, "--resume`. - insert, hash, 10 partitions");
    assert_says(text, "figures are used. - insert, hash, 0 partitions");
    text = fixture_report(fixture_request("two"), &totals);
    assert_int_equal(totals.missing, 0);
    assert_says(text, "shard 2/3 alone, without the other shards' 2 cells");
}

static void no_ratio_crosses_folders(void **state)
{
    (void)state;
    write_shards((FakeRun){.builds = "pg", .format_1 = true});
    const char *text = fixture_report(fixture_request("one,two,three"), NULL);
    assert_says(text, "against 0 - - -");
    assert_silent(text, "partitions cost");
}

static void assert_refused(const char *name, const FakeRun *run, const char *why)
{
    fixture_write(name, run);
    const ReportRequest request = fixture_request(str_format("first,%s", name));
    Error err = {0};
    Text output = {0};
    ReportTotals totals;
    assert_false(report_make(&request, &output, &totals, &err));
    assert_int_equal(err.kind, ERROR_INPUT);
    assert_says(err.message, why);
}

static void strangers_do_not_merge(void **state)
{
    (void)state;
    static const char *const inputs[][4] = {{"run", "", "inputs", "abc"}, {NULL}};
    static const char *const version[][4] = {{"build", "master", "version", "17.4"}, {NULL}};
    fixture_write("first", &(FakeRun){0});
    assert_refused("a", &(FakeRun){.parts = "5"}, "their matrix");
    assert_refused("b", &(FakeRun){.builds = "patched,master"}, "their builds");
    assert_refused("c", &(FakeRun){.facts = inputs}, "their scripts");
    assert_refused("d", &(FakeRun){.facts = version}, "version");
}

static const char *diff_of(ReportFormat format)
{
    Error err = {0};
    Text output = {0};
    assert_true(report_diff(fixture_path("before"), fixture_path("after"), format, &output, &err));
    return text_take(&output);
}

static void regressed(const Cell *cell, size_t build, FakeArm *arm)
{
    if (build == 1 && cell->parts == 100)
        fake_arm_set_tps(arm, 500, build);
    if (build == 1 && cell->parts == 200)
        arm->status = STATUS_CRASHED;
}

static void diff_shows_what_moved(void **state)
{
    (void)state;
    static const char *const facts[][4] = {
        {"setting", "patched", "jit", "on"}, {"host", "", "cores", "8"}, {NULL}};
    fixture_write("before", &(FakeRun){.parts = "0,100,200,300"});
    fixture_write("after", &(FakeRun){.parts = "200,100,0", .facts = facts, .adjust = regressed});
    const char *text = diff_of(FORMAT_TEXT);
    assert_says(text, "not interleaved");
    assert_says(text, "cores 2 8");
    assert_says(text, "Build master: no difference.");
    assert_says(text, "jit (default) on");
    assert_says(text, "patched ratio 1.000x 0.50");
    assert_says(text, "patched tps 1000 crashed");
    assert_says(text, "2 of the 3 cells in both runs moved");
    assert_says(text, "Only before: 1. Only after: 0.");
    assert_silent(text, "hash, 0 partitions");
    const char *csv = diff_of(FORMAT_CSV);
    assert_string_equal(fixture_field(csv, 3, "verdict"), "slower");
    assert_string_equal(fixture_field(csv, 5, "tps_after"), "");
}

static void cheap(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)build;
    fake_arm_set_cpu(arm, cell->parts == 100 ? 50 : 10);
}

static void dear(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)build;
    fake_arm_set_cpu(arm, cell->parts == 100 ? 100 : 10);
}

static void diff_compares_the_metric_of_the_runs(void **state)
{
    (void)state;
    static const char *const cpu[][4] = {{"run", "", "metric", "server-cpu"}, {NULL}};
    fixture_write("before", &(FakeRun){.parts = "0,100", .facts = cpu, .adjust = cheap});
    fixture_write("after", &(FakeRun){.parts = "0,100", .facts = cpu, .adjust = dear});
    const char *text = diff_of(FORMAT_TEXT);
    assert_says(text, "master server CPU 50.0 us 100 us 2.00x");
    assert_says(text, "1 of the 2 cells in both runs moved");
    assert_silent(text, "master tps");
    assert_silent(text, "the first run compared");
    const char *csv = diff_of(FORMAT_CSV);
    assert_string_equal(fixture_field(csv, 2, "figure"), "server-cpu");
    assert_near(fixture_number(csv, 2, "figure_change"), 2, 1e-6);
    assert_string_equal(fixture_field(csv, 2, "figure_verdict"), "slower");
    assert_near(fixture_number(csv, 2, "change"), 1, 1e-6);
    assert_string_equal(fixture_field(csv, 2, "verdict"), "same");
}

static void diff_says_what_it_compares_when_the_metrics_differ(void **state)
{
    (void)state;
    static const char *const cpu[][4] = {{"run", "", "metric", "server-cpu"}, {NULL}};
    static const char *const rate[][4] = {
        {"run", "", "metric", "max"}, {"run", "", "rate", "1000"}, {NULL}};
    fixture_write("before", &(FakeRun){.facts = cpu, .adjust = cheap});
    fixture_write("after", &(FakeRun){0});
    assert_says(diff_of(FORMAT_TEXT),
                "compared server CPU and the second tps, so the cells are compared by tps");
    assert_true(tree_remove(fixture_path("after")));
    fixture_write("after", &(FakeRun){.facts = rate});
    assert_says(diff_of(FORMAT_TEXT), "so the cells are compared by p99 latency");
}

static void diff_shows_values_as_they_were_typed(void **state)
{
    (void)state;
    static const char *const before[][4] = {{"variable", "*", "skew", "1.1"},
                                            {"run", "", "memory_limit", "1073741824"},
                                            {"absent", "*", "io_method", "yes"},
                                            {NULL}};
    static const char *const after[][4] = {{"variable", "*", "skew", "2.5"},
                                           {"run", "", "memory_limit", "536870912"},
                                           {"setting", "*", "io_method", "worker"},
                                           {NULL}};
    fixture_write("before", &(FakeRun){.facts = before});
    fixture_write("after", &(FakeRun){.facts = after});
    const char *text = diff_of(FORMAT_TEXT);
    assert_says(text, ":skew 1.1 2.5");
    assert_says(text, "memory_limit 1.0 GB 512 MB");
    assert_says(text, "io_method (no such setting) worker");
}

static void diff_matches_unlike_names_by_position(void **state)
{
    (void)state;
    fixture_write("before", &(FakeRun){.builds = "pg17"});
    fixture_write("after", &(FakeRun){.builds = "pg18"});
    const char *text = diff_of(FORMAT_TEXT);
    assert_says(text, "pg17 -> pg18");
    assert_says(text, "0 of the 1 cell in both runs moved");
}

static void slow_for_one_round(const Cell *cell, size_t build, FakeArm *arm)
{
    if (cell->parts == 100) {
        arm->rounds = 1;
        arm->samples[0].transactions = build == 0 ? 2000 : 500;
    }
}

static void diff_names_what_it_cannot_judge(void **state)
{
    (void)state;
    fixture_write("before", &(FakeRun){.parts = "0,100"});
    fixture_write("after", &(FakeRun){.parts = "0,100", .adjust = slow_for_one_round});
    const char *text = diff_of(FORMAT_TEXT);
    assert_says(text, "100 partitions, 4 clients, prepared: master 2.00x, patched 0.500x");
    assert_says(text, "and 1 cannot be judged.");
    assert_silent(text, "hash, 0 partitions");
}

static void report_and_diff_show_the_flags_that_differ(void **state)
{
    (void)state;
    static const char plain[] = " '--with-icu' 'CPPFLAGS=-DA -I/a CACHE/b' 'PYTHON=/a/python'";
    static const char other[] = " '--with-icu' 'CPPFLAGS=-DB -DA' 'LDFLAGS=-L/b -Wl,-O1'";
    static const char *const before[][4] = {
        {"build", "master", "configure", plain}, {"build", "patched", "configure", other}, {NULL}};
    static const char *const after[][4] = {{"build", "master", "configure", other}, {NULL}};
    fixture_write("before", &(FakeRun){.facts = before});
    fixture_write("after", &(FakeRun){.facts = after});
    const char *const texts[] = {fixture_report(fixture_request("before"), NULL),
                                 diff_of(FORMAT_TEXT)};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_says(texts[i], "configure (no others)");
        assert_says(texts[i], "CPPFLAGS=-DB LDFLAGS=-Wl,-O1");
        assert_silent(texts[i], "icu");
    }
    assert_says(texts[1], "configure (in the manifest) (not known)");
}

static void another_runs_report_is_not_overwritten(void **state)
{
    (void)state;
    write_shards((FakeRun){0});
    ReportRequest request = fixture_request("one");
    request.out = fixture_path("two");
    assert_says(fixture_refusal(request), "holds another run");
    request.out = fixture_path("two/../one/");
    fixture_report(request, NULL);
    request = fixture_request("one,two");
    request.out = fixture_path("one");
    assert_says(fixture_refusal(request), "holds another run");
}

static void a_refusal_names_its_cause(void **state)
{
    (void)state;
    static const char *const seed[][4] = {
        {"run", "", "inputs", "a"}, {"run", "", "seed", "2"}, {NULL}};
    static const char *const time[][4] = {
        {"run", "", "inputs", "a"}, {"run", "", "time", "2"}, {NULL}};
    static const char *const set[][4] = {{"run", "", "inputs", "a"},
                                         {"argument", "", "1", "--set"},
                                         {"argument", "", "2", "jit=on"},
                                         {NULL}};
    static const char *const script[][4] = {
        {"run", "", "inputs", "a"}, {"input", "", "script \"x\"", "d2"}, {NULL}};
    static const char *const first[][4] = {{"input", "", "script \"x\"", "d1"}, {NULL}};
    fixture_write("first", &(FakeRun){.facts = first});
    assert_refused("a", &(FakeRun){.facts = seed}, "differ in --seed");
    assert_refused("b", &(FakeRun){.facts = time}, "differ in --time");
    assert_refused("c", &(FakeRun){.facts = set}, "differ in --set");
    assert_refused("d", &(FakeRun){.facts = script}, "differ in the script \"x\"");
    assert_refused("e", &(FakeRun){.facts = script, .shard = 2, .shards = 3},
                   "the number of shards");
}

static void tables_and_curves_say_when_they_mix_shards(void **state)
{
    (void)state;
    write_shards((FakeRun){0});
    ReportRequest request = fixture_request("one,three");
    request.out = fixture_path("merged");
    assert_says(fixture_report(request, NULL), "0 partitions from 1/3, 100 partitions from 3/3.");
    assert_says(fixture_read("merged/plot-data/partitions.csv"), "(mixes");
    assert_says(fixture_read("merged/plot-data/table.csv"), "different shards");
    assert_silent(fixture_report(fixture_request("one"), NULL), "different shards");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(shards_merge_into_the_whole_matrix),
        FIXTURE_TEST(gaps_and_doubles_are_named),
        FIXTURE_TEST(no_ratio_crosses_folders),
        FIXTURE_TEST(strangers_do_not_merge),
        FIXTURE_TEST(diff_shows_what_moved),
        FIXTURE_TEST(diff_compares_the_metric_of_the_runs),
        FIXTURE_TEST(diff_says_what_it_compares_when_the_metrics_differ),
        FIXTURE_TEST(diff_shows_values_as_they_were_typed),
        FIXTURE_TEST(diff_matches_unlike_names_by_position),
        FIXTURE_TEST(diff_names_what_it_cannot_judge),
        FIXTURE_TEST(report_and_diff_show_the_flags_that_differ),
        FIXTURE_TEST(another_runs_report_is_not_overwritten),
        FIXTURE_TEST(a_refusal_names_its_cause),
        FIXTURE_TEST(tables_and_curves_say_when_they_mix_shards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
