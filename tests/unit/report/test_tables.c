/* The shapes of the tables, and the sentences under them. */
#include "fixture.h"

#include <string.h>

#include "base/mem.h"
#include "base/number.h"
#include "report/labels.h"
#include "report/text_width.h"
#include "store/record.h"

static void locks_everything(const Cell *cell, size_t build, FakeArm *arm)
{
    fake_arm_set_tps(arm, build == 0 && cell->parts > 0 ? 1000 : 20000, build);
    arm->statements = 2;
    facts_set(&arm->evidence, "locks", "", "relation",
              number_int(build == 0 ? cell->parts + 1 : 2).text);
    facts_set(&arm->evidence, "profile", "hash_search", "share", build == 0 ? "0.4" : "0.02");
    facts_set(&arm->evidence, "profile", "palloc", "share", "0.05");
}

static void builds_as_rows(void **state)
{
    (void)state;
    const char *text = fixture_write_and_report(
        &(FakeRun){.parts = "0,1000", .adjust = locks_everything}, FORMAT_TEXT);
    assert_non_null(strstr(text, "partitions              0       1000\n"
                                 "------------  -----------  ---------\n"
                                 "master tps          20000       1000\n"
                                 "patched tps         20000      20000\n"
                                 "ratio              1.000x      20.0x\n"));
    assert_says(text, "verdict same faster");
    assert_says(text, "Also changed: locks held from 1001 to 2.");
    ReportRequest request = fixture_request("run");
    request.out = fixture_path("run");
    fixture_report(request, NULL);
    assert_says(fixture_read("run/report.html"), "hash_search");
    assert_says(fixture_read("run/report.html"), ">40%<");
    assert_silent(text, "deadlocks");
    assert_silent(text, "CPU");
}

static void wide_tables_keep_to_72_columns(void **state)
{
    (void)state;
    const FakeRun run = {.builds = "master,v1,v2,v3", .parts = "0,1,2,3,4,5,6,7,8,9,10,10000"};
    const char *text = fixture_write_and_report(&run, FORMAT_TEXT);
    List lines = {0};
    list_add_split(&lines, text, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        assert_in_range(strlen(lines.items[i]), 1, 72);
        assert_int_equal(text_width(lines.items[i]), strlen(lines.items[i]));
    }
    assert_says(text, "partitions 8 9 10 10000");
    assert_says(text, "v3 / master");
}

static void a_table_stays_whole_where_it_can(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "experiment", "insert-clients"}, {NULL}};
    const char *text = fixture_write_and_report(&(FakeRun){.workloads = "insert-history",
                                                           .scheme = "range",
                                                           .protocol = "simple",
                                                           .parts = "1000",
                                                           .clients = "1,2",
                                                           .facts = facts},
                                                FORMAT_TEXT);
    assert_says(text, "verdict published[1]");
    const FakeRun varied = {.settings =
                                "search_path=public,search_path=a_schema_with_a_long_name_indeed"};
    assert_non_null(strstr(fixture_write_and_report(&varied, FORMAT_TEXT),
                           "\npublic\n        1000         1000  1.000x"));
}

static void latency_of_each_statement(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "shape", "latency"},
                                           {"statement", "insert", "1", "update t set a = 1"},
                                           {"statement", "insert", "2", "SELECT 1"},
                                           {NULL}};
    const FakeRun run = {.parts = "100", .facts = facts, .adjust = locks_everything};
    const char *text = fixture_write_and_report(&run, FORMAT_TEXT);
    assert_says(text, "partitions tps mean 1 UPDATE 2 SELECT p99 p99.9 max");
    assert_says(text, "100 20000 3.00 1.00 2.00 2.98 2.98 -");
    ReportRequest request = fixture_request("run");
    request.shape = "clients";
    assert_says(fixture_report(request, NULL), "clients master tps patched tps ratio");
    request.shape = "round";
    Error err = {0};
    Text output = {0};
    ReportTotals totals;
    assert_false(report_make(&request, &output, &totals, &err));
    assert_int_equal(err.kind, ERROR_INPUT);
    assert_says(err.message, "\"round\"");
}

static void deadlocking(const Cell *cell, size_t build, FakeArm *arm)
{
    arm->samples[0].deadlocks = build == 1 && str_equal(cell->workload, "ddl") ? 552 : 0;
}

static void deadlocks_are_counted(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "shape", "deadlocks"}, {NULL}};
    FakeRun run = {.workloads = "ddl,locked", .adjust = deadlocking};
    assert_says(fixture_write_and_report(&run, FORMAT_TEXT),
                "master deadlocks 0 patched deadlocks 552");
    run.facts = facts;
    const char *text = fixture_write_and_report(&run, FORMAT_MARKDOWN);
    assert_says(text, "| ddl | 1000 | 1000 | 0 | 552 |");
    assert_says(text, "| locked | 1000 | 1000 | 0 | 0 |");
}

static void published_ratios_are_credited(void **state)
{
    (void)state;
    static const char *const hash[][4] = {{"run", "", "experiment", "insert-hash"}, {NULL}};
    static const char *const one[][4] = {{"run", "", "experiment", "select-one-partition"}, {NULL}};
    const char *text = fixture_write_and_report(
        &(FakeRun){
            .workloads = "insert-hash", .parts = "7,10000", .storage = "unlogged", .facts = hash},
        FORMAT_TEXT);
    assert_says(text, "published[1] - 234x published[2] - 284x published[3] - 85.4x");
    assert_says(text, "from other hardware and other commits");
    assert_says(text, "[3] John Naylor, core i3 unlogged.");
    assert_silent(text, "i5-2500k");
    text = fixture_write_and_report(
        &(FakeRun){.workloads = "select-one", .parts = "8192", .clients = "1", .facts = one},
        FORMAT_TEXT);
    assert_says(text, "published[1] 1.45x");
    assert_silent(text, "[2]");
    assert_silent(
        fixture_write_and_report(
            &(FakeRun){.workloads = "select-one", .parts = "8192", .facts = one}, FORMAT_TEXT),
        "published");
}

static void fading(const Cell *cell, size_t build, FakeArm *arm)
{
    fake_arm_set_tps(arm, cell->parts == 0 ? 10000 : cell->parts == 100 ? 9200 : 5000, build);
    facts_set(&arm->evidence, "memory", "", "backend_bytes",
              number_int((cell->parts / 10 + 2) * MEGABYTE).text);
}

static void one_build_against_its_smallest_count(void **state)
{
    (void)state;
    const char *text = fixture_write_and_report(
        &(FakeRun){.builds = "pg", .parts = "0,100,1000", .adjust = fading}, FORMAT_TEXT);
    assert_says(text, "against 0 - 0.920x 0.500x");
    assert_silent(text, "not interleaved");
    assert_says(text, "100 surely keep 90%, at 12 MB for each backend.");
    assert_says(text, "a backend's memory from 2 MB to 102 MB.");
    text = fixture_write_and_report(
        &(FakeRun){.builds = "pg", .parts = "0,100", .format_1 = true, .adjust = fading},
        FORMAT_TEXT);
    assert_says(text, "not interleaved");
    assert_silent(text, "partitions cost");
}

static void five_limits(const Cell *cell, size_t build, FakeArm *arm)
{
    const int64_t useful = build == 4 ? cell->clients : number_min(cell->clients, 4);
    fake_arm_set_tps(arm, build == 2 && cell->clients == 16 ? 2000 : 1000 * (double)useful, build);
    for (size_t i = 0; i < arm->rounds; i++) {
        arm->samples[i].server_cpu_seconds = build == 0 ? 1.5 : 0.5;
        arm->samples[i].driver_cpu_seconds = build == 1 ? 0.96 : 0.4;
        arm->samples[i].driver_busiest = arm->samples[i].driver_cpu_seconds;
    }
    facts_set(&arm->evidence, "wait", "LWLock:LockManager", "share", build == 2 ? "0.6" : "0.05");
}

static void a_sweep_names_each_limit(void **state)
{
    (void)state;
    const FakeRun run = {.builds = "a,b,c,d,e", .clients = "1,4,8,16", .adjust = five_limits};
    const char *text = fixture_write_and_report(&run, FORMAT_TEXT);
    assert_says(text, "a levels off at 4 clients (4000 tps). The limit there is CPU: server and "
                      "driver used 95% of 2 cores.");
    assert_says(text, "b levels off at 4 clients (4000 tps). The limit there is the driver");
    assert_says(text, "The limit there is a wait: backends were in LWLock:LockManager in 60% of "
                      "the samples. At 16 clients it is down to 2000 tps.");
    assert_says(text, "d levels off at 4 clients (4000 tps). The figures do not show the limit");
    assert_says(text, "e is still rising at 16 clients");
    text =
        fixture_write_and_report(&(FakeRun){.clients = "1,4", .adjust = five_limits}, FORMAT_TEXT);
    assert_says(text, "Every build is still rising at 4 clients.");
    assert_silent(text, "patched is still rising");
}

static void by_setting(const Cell *cell, size_t build, FakeArm *arm)
{
    fake_arm_set_tps(arm, str_equal(cell->settings, "mode=auto") ? 1000 : 1400, build);
}

static void settings_share_a_table(void **state)
{
    (void)state;
    FakeRun run = {.builds = "pg", .settings = "mode=auto,mode=custom", .adjust = by_setting};
    assert_says(fixture_write_and_report(&run, FORMAT_TEXT), "auto 1000 - - - custom 1400 1.400x");
    run.builds = "a,b";
    run.parts = "0,100";
    run.compare = "mode";
    assert_says(fixture_write_and_report(&run, FORMAT_TEXT),
                "[b: 100 partitions] auto 1000 - - - custom 1400 1.400x");
}

static void the_builds_differences_are_told(void **state)
{
    (void)state;
    static const char *const facts[][4] = {
        {"build", "master", "configure", "'--prefix=/a' '--with-icu'"},
        {"build", "patched", "configure", "'--prefix=/b' '--with-icu' '--with-llvm'"},
        {"setting", "master", "fsync", "off"},
        {"setting", "patched", "fsync", "off"},
        {"setting", "patched", "jit", "off"},
        {"warning", "", "1", "the host was busy"},
        {NULL},
    };
    const char *text = fixture_write_and_report(&(FakeRun){.facts = facts}, FORMAT_TEXT);
    assert_says(text, "- master: configure (no others); jit (default). - patched: configure "
                      "--with-llvm; jit off.");
    assert_says(text, "Warning: the host was busy");
    assert_says(text, "Settings: fsync=off,");
    assert_says(fixture_write_and_report(&(FakeRun){0}, FORMAT_TEXT),
                "version 18.1. No difference between them");
    assert_null(
        strstr(fixture_write_and_report(&(FakeRun){.builds = "pg"}, FORMAT_MARKDOWN), " \n"));
}

static void warnings_raised_while_measuring_are_shown(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"warning", "", "1", "early"}, {NULL}};
    static const char *const later[] = {"early", "late", "late", "last"};
    Error err = {0};
    fixture_write("run", &(FakeRun){.facts = facts});
    Record *record = record_read(fixture_path("run"), &err);
    Journal *journal = journal_reopen(fixture_path("run"), &err);
    for (size_t i = 0; i < COUNT_OF(later); i++)
        assert_true(journal_add_warning(journal, &record->cells[0].cell, "master", later[i], &err));
    journal_close(journal);
    assert_says(fixture_report(fixture_request("run"), NULL),
                "%. Warning: early Warning: late Warning: last * insert");
    record = record_read(fixture_path("run"), &err);
    assert_int_equal(record->cells[0].results[0].evidence.count, 0);
}

static void sharing_cpus(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)cell;
    for (size_t i = 0; i < arm->rounds; i++) {
        arm->samples[i].driver_cpu_seconds = build == 0 ? 1.2 : 0.8;
        arm->samples[i].server_cpu_seconds = build == 0 ? 0.8 : 1.2;
        arm->samples[i].driver_busiest = arm->samples[i].driver_cpu_seconds / 2;
    }
}

static void a_driver_that_outweighs_the_server_is_the_limit(void **state)
{
    (void)state;
    const FakeRun run = {.builds = "a,b", .clients = "2,4", .adjust = sharing_cpus};
    const char *text = fixture_write_and_report(&run, FORMAT_TEXT);
    assert_says(text, "The limit there is the driver: it used 60% of the CPU time");
    assert_says(text, "b levels off at 2 clients (1000 tps). The limit there is CPU");
    assert_says(text, "more CPU than the server, at up to 60% of their CPU time together (a with 2 "
                      "clients; a with 4 clients).");
    const char *csv = fixture_write_and_report(&run, FORMAT_CSV);
    assert_string_equal(fixture_field(csv, 0, "warnings"), "driver-saturated");
    assert_string_equal(fixture_field(csv, 1, "warnings"), "");
}

static void another_benchmark_gets_no_published_ratio(void **state)
{
    (void)state;
    static const char *const hash[][4] = {{"run", "", "experiment", "insert-hash"}, {NULL}};
    static const char *const own[][4] = {{"run", "", "experiment", "insert-hash"},
                                         {"argument", "", "1", "--workload"},
                                         {"argument", "", "2", "~/insert-hash.sql"},
                                         {NULL}};
    const FakeRun plays[] = {
        {.workloads = "select", .facts = hash},
        {.workloads = "insert-hash", .scheme = "range", .facts = hash},
        {.workloads = "insert-hash", .protocol = "simple", .facts = hash},
        {.workloads = "insert-hash", .facts = own},
    };
    assert_says(fixture_write_and_report(&(FakeRun){.workloads = "insert-hash", .facts = hash},
                                         FORMAT_TEXT),
                "published");
    for (size_t i = 0; i < COUNT_OF(plays); i++)
        assert_silent(fixture_write_and_report(&plays[i], FORMAT_TEXT), "published");
}

static void a_wide_interval_keeps_two_digits_at_each_end(void **state)
{
    (void)state;
    static const struct {
        double value;
        Interval interval;
        const char *text;
    } cases[] = {
        {0.65, {0.000638, 668.69}, "0.00064-670"},
        {37, {1.39, 988}, "1.4-990"},
        {1, {0.0999, 9.99}, "0.10-10"},
        {0.001, {2.5e-12, 412345}, "2.5e-12-410000"},
        {0.98, {0.49, 1.95}, "0.49-1.95"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Ratio ratio = {.estimate = {.value = cases[i].value}, .interval = cases[i].interval};
        const Label label = label_interval(&ratio);
        assert_string_equal(label.text, cases[i].text);
    }
}

static void list_has_fewer_rows(const Cell *cell, size_t build, FakeArm *arm)
{
    const double tps = str_equal(cell->scheme, "list")    ? 4000
                       : str_equal(cell->scheme, "range") ? 1000
                                                          : 2000;
    fake_arm_set_tps(arm, cell->parts == 0 ? tps : tps / 2, build);
    arm->samples[0].checkpoints = cell->parts == 0;
}

static void each_scheme_follows_its_plain_table(void **state)
{
    (void)state;
    const FakeRun run = {.builds = "pg",
                         .scheme = "hash,list,range",
                         .own_plain = "list",
                         .parts = "0,10",
                         .adjust = list_has_fewer_rows};
    const char *text = fixture_write_and_report(&run, FORMAT_TEXT);
    assert_says(text, "partitions plain hash 10 range 10 list plain list 10");
    assert_says(text, "pg tps 2000 1000 500 4000 2000 against 0 - 0.500x 0.250x - 0.500x");
    assert_says(text, "during timing (0 partitions; list, 0 partitions)");
}

/* The run's published-ratios.csv, which the summary of `make threads` is made from. */
static const char *published_rows(const FakeRun *run)
{
    fixture_rewrite(run);
    ReportRequest request = fixture_request("run");
    request.out = fixture_path("run");
    fixture_report(request, NULL);
    return strchr(fixture_read("run/published-ratios.csv"), '\n') + 1;
}

static void published_ratios_are_saved_for_like_cells_only(void **state)
{
    (void)state;
    static const char *const changes[][4] = {
        {"run", "", "connect", "yes"},          {"run", "", "rate", "100"},
        {"run", "", "alongside", "report.sql"}, {"build", "patched", "action", "drop.sql"},
        {"argument", "", "1", "--define"},      {"argument", "", "1", "--setup"},
    };
    const char *facts[][4] = {{"run", "", "experiment", "select-one-partition"},
                              {"run", "", "thread", "B"},
                              {"argument", "", "1", "--seed"},
                              {"argument", "", "2", "1"},
                              {NULL},
                              {NULL}};
    FakeRun run = {.workloads = "select-one",
                   .parts = "7,8192",
                   .clients = "1,2",
                   .facts = (const char *const(*)[4])facts};
    assert_string_equal(published_rows(&run),
                        "select-one,hash,8192,1,prepared,logged,,patched,1.44542,"
                        "\"David Rowley, mean of the runs\"\n");
    assert_says(fixture_read("run/report.txt"), "published[1]");
    for (size_t i = 0; i <= COUNT_OF(changes); i++) {
        if (i < COUNT_OF(changes))
            memcpy((void *)facts[4], (const void *)changes[i], sizeof facts[4]);
        else
            facts[4][0] = NULL;
        run.settings = i < COUNT_OF(changes) ? NULL : ":rows=200,:rows=400";
        assert_string_equal(published_rows(&run), "");
        assert_silent(fixture_read("run/report.txt"), "published");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(builds_as_rows),
        FIXTURE_TEST(wide_tables_keep_to_72_columns),
        FIXTURE_TEST(a_table_stays_whole_where_it_can),
        FIXTURE_TEST(latency_of_each_statement),
        FIXTURE_TEST(deadlocks_are_counted),
        FIXTURE_TEST(published_ratios_are_credited),
        FIXTURE_TEST(one_build_against_its_smallest_count),
        FIXTURE_TEST(a_sweep_names_each_limit),
        FIXTURE_TEST(settings_share_a_table),
        FIXTURE_TEST(the_builds_differences_are_told),
        FIXTURE_TEST(warnings_raised_while_measuring_are_shown),
        FIXTURE_TEST(a_driver_that_outweighs_the_server_is_the_limit),
        FIXTURE_TEST(another_benchmark_gets_no_published_ratio),
        FIXTURE_TEST(a_wide_interval_keeps_two_digits_at_each_end),
        FIXTURE_TEST(each_scheme_follows_its_plain_table),
        FIXTURE_TEST(published_ratios_are_saved_for_like_cells_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
