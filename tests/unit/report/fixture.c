#include "fixture.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/tree.h"
#include "store/csv.h"

static char *scratch;
static List kept;
static List folders;

int fixture_setup(void **state)
{
    (void)state;
    const char *temporary = getenv("TMPDIR");
    scratch = path_join(temporary != NULL ? temporary : "/tmp", "partbench-report-XXXXXX");
    return mkdtemp(scratch) != NULL ? 0 : -1;
}

int fixture_teardown(void **state)
{
    (void)state;
    const bool removed = tree_remove(scratch);
    free(scratch);
    list_free(&kept);
    list_free(&folders);
    return removed ? 0 : -1;
}

const char *fixture_keep(char *string)
{
    list_add_owned(&kept, string);
    return string;
}

static void check(bool ok, const Error *err)
{
    if (!ok) {
        print_error("%s\n", err->message);
        fail();
        abort(); /* the analyser cannot tell that fail() does not return */
    }
}

const char *fixture_path(const char *name)
{
    return fixture_keep(path_join(scratch, name));
}

const char *fixture_read(const char *name)
{
    Error err = {0};
    Text content = {0};
    check(file_read(fixture_path(name), GIGABYTE, &content, &err), &err);
    return fixture_keep(text_take(&content));
}

void fake_arm_set_tps(FakeArm *arm, double tps, size_t build)
{
    for (size_t i = 0; i < FIXTURE_MOST_ROUNDS; i++) {
        Sample *sample = &arm->samples[i];
        sample->transactions = llround(tps * ((i + build) % 2 == 0 ? 1.001 : 0.999));
        sample->loaded_transactions = sample->transactions;
    }
}

static FakeArm usual_arm(size_t build)
{
    FakeArm arm = {
        .status = STATUS_OK, .message = "", .log = "", .rounds = 4, .statements = 1, .pace = 1};
    for (size_t i = 0; i < FIXTURE_MOST_ROUNDS; i++)
        arm.samples[i] = (Sample){.round = (int32_t)i + 1,
                                  .seconds = 1,
                                  .slices = 50,
                                  .threads = 1,
                                  .loaded_seconds = 1,
                                  .server_cpu_seconds = NAN,
                                  .driver_cpu_seconds = NAN,
                                  .driver_busiest = NAN,
                                  .wal_bytes = NAN};
    fake_arm_set_tps(&arm, 1000, build);
    return arm;
}

static void write_arm(Journal *journal, const Cell *cell, const char *build, const FakeArm *arm)
{
    Error err = {0};
    Latencies *latencies = mem_alloc(1, sizeof *latencies);
    latencies->statement_count = arm->statements;
    latencies->statements = mem_alloc(arm->statements, sizeof(Histogram));
    int64_t whole = 0;
    for (size_t i = 0; i < arm->statements; i++) {
        const int64_t duration = llround((double)(i + 1) * arm->pace * 1e6);
        histogram_add(&latencies->statements[i], duration);
        whole += duration;
    }
    histogram_add(&latencies->transaction, whole);
    for (size_t i = 0; i < arm->rounds; i++) {
        const RoundEntry entry = {build, &arm->samples[i], latencies};
        check(journal_add_round(journal, cell, &entry, 1, &err), &err);
    }
    check(journal_add_evidence(journal, cell, build, &arm->evidence, &err), &err);
    if (arm->status != STATUS_UNFINISHED)
        check(journal_add_outcome(journal, cell, build, arm->status, arm->message, arm->log, &err),
              &err);
    free(latencies->statements);
    free(latencies);
}

static List axis_of(const char *values, const char *usual)
{
    List list = {0};
    list_add_split(&list, values != NULL ? values : usual, ",");
    if (list.count == 0)
        list_add(&list, "");
    return list;
}

static Cell *make_cells(const FakeRun *run, size_t *count)
{
    List axes[] = {axis_of(run->clients, "4"), axis_of(run->parts, "0"), axis_of(run->settings, ""),
                   axis_of(run->workloads, "insert")};
    *count = axes[0].count * axes[1].count * axes[2].count * axes[3].count;
    Cell *cells = mem_alloc(*count, sizeof *cells);
    for (size_t i = 0; i < *count; i++) {
        const char *values[COUNT_OF(axes)];
        for (size_t axis = 0, rest = i; axis < COUNT_OF(axes); rest /= axes[axis++].count)
            values[axis] = axes[axis].items[rest % axes[axis].count];
        cells[i] = (Cell){.workload = str_copy(values[3]),
                          .scheme = str_copy(run->scheme != NULL ? run->scheme : "hash"),
                          .parts = (int32_t)number_int_or(values[1], 0),
                          .clients = (int32_t)number_int_or(values[0], 0),
                          .protocol = str_copy(run->protocol != NULL ? run->protocol : "prepared"),
                          .storage = str_copy(run->storage != NULL ? run->storage : "logged"),
                          .settings = str_copy(values[2])};
    }
    for (size_t axis = 0; axis < COUNT_OF(axes); axis++)
        list_free(&axes[axis]);
    return cells;
}

static Facts make_manifest(const FakeRun *run, const List *builds)
{
    Facts manifest = {0};
    facts_set(&manifest, "run", "", "command", "partbench run --time 4");
    facts_set(&manifest, "run", "", "margin", "2");
    facts_set(&manifest, "host", "", "cores", "2");
    if (run->shards > 0)
        facts_set(&manifest, "run", "", "shard",
                  fixture_keep(str_format("%d/%d", run->shard, run->shards)));
    for (size_t i = 0; i < builds->count; i++)
        facts_set(&manifest, "build", builds->items[i], "version", "18.1");
    for (size_t i = 0; run->facts != NULL && run->facts[i][0] != NULL; i++)
        facts_set(&manifest, run->facts[i][0], run->facts[i][1], run->facts[i][2],
                  run->facts[i][3]);
    return manifest;
}

void fixture_write(const char *name, const FakeRun *run)
{
    Error err = {0};
    size_t count = 0;
    Cell *cells = make_cells(run, &count);
    int32_t *shards = mem_alloc(count, sizeof *shards);
    for (size_t i = 0; i < count; i++)
        shards[i] = run->shards > 0 ? (int32_t)i % run->shards + 1 : 1;
    List builds = axis_of(run->builds, "master,patched");
    Facts manifest = make_manifest(run, &builds);
    Journal *journal = journal_create(fixture_path(name), &manifest, cells, shards, count, &err);
    check(journal != NULL, &err);
    for (size_t i = 0; i < count; i++) {
        for (size_t b = 0; b < builds.count && (!run->shards || shards[i] == run->shard); b++) {
            FakeArm arm = usual_arm(b);
            if (run->adjust != NULL)
                run->adjust(&cells[i], b, &arm);
            write_arm(journal, &cells[i], builds.items[b], &arm);
            facts_free(&arm.evidence);
        }
    }
    journal_close(journal);
    for (size_t i = 0; i < count; i++)
        cell_free(&cells[i]);
    facts_free(&manifest);
    list_free(&builds);
    free(shards);
    free(cells);
}

ReportRequest fixture_request(const char *names)
{
    List list = axis_of(names, "");
    list_free(&folders);
    for (size_t i = 0; i < list.count; i++)
        list_add(&folders, fixture_path(list.items[i]));
    list_free(&list);
    return (ReportRequest){.folders = &folders, .fail_if_slower = NAN, .skip_plots = true};
}

const char *fixture_report(ReportRequest request, ReportTotals *totals)
{
    Error err = {0};
    Text output = {0};
    ReportTotals unwanted;
    check(report_make(&request, &output, totals != NULL ? totals : &unwanted, &err), &err);
    return fixture_keep(text_take(&output));
}

const char *fixture_refusal(ReportRequest request)
{
    Error err = {0};
    Text output = {0};
    ReportTotals totals;
    assert_false(report_make(&request, &output, &totals, &err));
    assert_int_equal(err.kind, ERROR_INPUT);
    assert_int_equal(output.length, 0);
    return fixture_keep(str_copy(err.message));
}

const char *fixture_write_and_report(const FakeRun *run, ReportFormat format)
{
    assert_true(tree_remove(fixture_path("run")));
    fixture_write("run", run);
    ReportRequest request = fixture_request("run");
    request.format = format;
    return fixture_report(request, NULL);
}

const char *fixture_field(const char *csv, size_t row, const char *column)
{
    Error err = {0};
    CsvTable *table = csv_parse("the report", csv, strlen(csv), column, &err);
    check(table != NULL, &err);
    assert_true(row < csv_row_count(table));
    const char *field = fixture_keep(str_copy(csv_text(table, row, csv_column(table, column))));
    csv_free(table);
    return field;
}

double fixture_number(const char *csv, size_t row, const char *column)
{
    double value = 0;
    assert_true(number_parse_real(fixture_field(csv, row, column), &value));
    return value;
}

static bool says(const char *text, const char *words)
{
    List pieces = {0};
    list_add_split(&pieces, text, " \n");
    const char *squeezed = fixture_keep(list_join(&pieces, " "));
    list_free(&pieces);
    return strstr(squeezed, words) != NULL;
}

void assert_says(const char *text, const char *words)
{
    if (!says(text, words))
        fail_msg("\"%s\" is not in:\n%s", words, text);
}

void assert_silent(const char *text, const char *words)
{
    if (says(text, words))
        fail_msg("\"%s\" is in:\n%s", words, text);
}
