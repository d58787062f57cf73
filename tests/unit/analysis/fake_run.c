#include "fake_run.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "analysis/analysis_read.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/tree.h"

static char *scratch;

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
    return tree_remove(scratch) ? 0 : -1;
}

void assert_succeeded(bool ok, const Error *err)
{
    if (!ok) {
        print_error("%s\n", err->message);
        fail();
        abort(); /* the analyser cannot tell that fail() does not return */
    }
}

void assert_near(double value, double wanted, double share)
{
    if (!(fabs(value / wanted - 1) <= share))
        fail_msg("%g is not within %g of %g", value, share, wanted);
}

const char *fixture_path(const char *name)
{
    return path_join(scratch, name);
}

const char *fixture_read(const char *name)
{
    Error err = {0};
    Text content = {0};
    assert_succeeded(file_read(fixture_path(name), GIGABYTE, &content, &err), &err);
    return text_take(&content);
}

void fake_arm_set_tps(FakeArm *arm, double tps, size_t build)
{
    for (size_t i = 0; i < FIXTURE_MOST_ROUNDS; i++) {
        Sample *sample = &arm->samples[i];
        sample->transactions = llround(tps * ((i + build) % 2 == 0 ? 1.001 : 0.999));
        sample->loaded_transactions = sample->transactions;
    }
}

void fake_arm_set_cpu(FakeArm *arm, double us)
{
    for (size_t i = 0; i < FIXTURE_MOST_ROUNDS; i++)
        arm->samples[i].server_cpu_seconds =
            us * (double)arm->samples[i].loaded_transactions / 1e6 * (1 + (double)(i % 2) * 1e-5);
}

void fake_arm_set_instructions(FakeArm *arm, double count, size_t build)
{
    facts_set(&arm->evidence, "instructions", "", "counter", "callgrind");
    for (int64_t batch = 1; batch <= 4; batch++) {
        const int64_t total = llround(100 * count) + ((batch + (int64_t)build) % 2 == 0 ? 10 : -10);
        facts_set(&arm->evidence, "instructions", number_int(batch).text, "count",
                  number_int(total).text);
        facts_set(&arm->evidence, "instructions", number_int(batch).text, "transactions", "100");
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
                                  .wal_bytes = NAN,
                                  .blocks_read = NAN};
    fake_arm_set_tps(&arm, 1000, build);
    return arm;
}

static void write_series(Journal *journal, const Cell *cell, const char *build, const FakeArm *arm,
                         const Sample *sample)
{
    Error err = {0};
    for (size_t i = 0; i < arm->stretches; i++) {
        const bool action = i == arm->stretches / 2;
        const SeriesPoint point = {.round = sample->round,
                                   .at_s =
                                       sample->seconds * (double)(i + 1) / (double)arm->stretches,
                                   .transactions = sample->transactions / (int64_t)arm->stretches,
                                   .p99_ms = arm->pace * (action ? 50 : 1),
                                   .max_ms = arm->pace * (action ? 80 : 2),
                                   .action = action,
                                   .wal_bytes = NAN,
                                   .table_bytes = NAN,
                                   .dead_rows = NAN,
                                   .checkpoints = i == 1,
                                   .autovacuums = i == 3};
        assert_succeeded(journal_add_series(journal, cell, build, &point, 1, &err), &err);
    }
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
    for (int64_t i = 0; i < arm->samples[0].transactions; i++)
        histogram_add(&latencies->transaction, whole);
    for (size_t i = 0; i < arm->rounds; i++) {
        const RoundEntry entry = {cell, build, &arm->samples[i], latencies};
        assert_succeeded(journal_add_round(journal, &entry, 1, &err), &err);
        write_series(journal, cell, build, arm, &arm->samples[i]);
    }
    assert_succeeded(journal_add_evidence(journal, cell, build, &arm->evidence, &err), &err);
    if (arm->status != STATUS_UNFINISHED)
        assert_succeeded(
            journal_add_outcome(journal, cell, build, arm->status, arm->message, arm->log, &err),
            &err);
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
    List axes[] = {axis_of(run->clients, "4"),         axis_of(run->parts, "0"),
                   axis_of(run->settings, ""),         axis_of(run->storage, "logged"),
                   axis_of(run->protocol, "prepared"), axis_of(run->scheme, "hash"),
                   axis_of(run->workloads, "insert")};
    *count = 1;
    for (size_t axis = 0; axis < COUNT_OF(axes); axis++)
        *count *= axes[axis].count;
    Cell *cells = mem_alloc(*count, sizeof *cells);
    for (size_t i = 0; i < *count; i++) {
        const char *values[COUNT_OF(axes)];
        for (size_t axis = 0, rest = i; axis < COUNT_OF(axes); rest /= axes[axis++].count)
            values[axis] = axes[axis].items[rest % axes[axis].count];
        cells[i] = (Cell){.clients = (int32_t)number_int_or(values[0], 0),
                          .parts = (int32_t)number_int_or(values[1], 0),
                          .settings = str_copy(values[2]),
                          .storage = str_copy(values[3]),
                          .protocol = str_copy(values[4]),
                          .scheme = str_copy(values[5]),
                          .workload = str_copy(values[6])};
    }
    return cells;
}

static Facts make_manifest(const FakeRun *run, const List *builds)
{
    Facts manifest = {0};
    facts_set(&manifest, "run", "", "command", "partbench run --time 4");
    facts_set(&manifest, "run", "", "time", "4");
    facts_set(&manifest, "run", "", "started", "2025-01-02T03:04:05Z");
    facts_set(&manifest, "run", "", "margin", "2");
    facts_set(&manifest, "host", "", "cores", "2");
    if (run->format_1)
        facts_set(&manifest, "run", "", "began_in_format", "1");
    if (run->shards > 0)
        facts_set(&manifest, "run", "", "shard", str_format("%d/%d", run->shard, run->shards));
    for (size_t i = 0; i < builds->count; i++)
        facts_set(&manifest, "build", builds->items[i], "version", "18.1");
    for (size_t i = 0; run->facts != NULL && run->facts[i][0] != NULL; i++) {
        const char *const *fact = run->facts[i];
        for (size_t b = 0; b < builds->count; b++)
            facts_set(&manifest, fact[0], str_equal(fact[1], "*") ? builds->items[b] : fact[1],
                      fact[2], fact[3]);
    }
    return manifest;
}

/* Records the axes that a real run would choose, and gives those that a comparison spans. */
static Axes add_axes(Facts *manifest, const FakeRun *run, const Cell *cells, size_t count,
                     size_t builds)
{
    Error err = {0};
    List names = {0};
    list_add_split(&names, run->compare != NULL ? run->compare : "", ",");
    const AxisRequest request = {.cells = cells,
                                 .cell_count = count,
                                 .build_count = builds,
                                 .shape = facts_get(manifest, "run", "", "shape"),
                                 .names = &names};
    ComparedAxes axes;
    assert_succeeded(axes_choose(&request, &axes, &err), &err);
    for (Axis axis = 0; axis < axis_count(cells); axis++) {
        const char *name = axis_option_name(cells, axis);
        if (axes.all & AXES_OF(axis))
            facts_set(manifest, "axis", name, "role", axes.main & AXES_OF(axis) ? "main" : "other");
        if (axis == axes.of_tables)
            facts_set(manifest, "run", "", "tables_along", name);
    }
    return (axes.all & ~AXES_OF(AXIS_BUILD)) |
           (axes.all & AXES_OF(AXIS_PARTS) ? AXES_OF(AXIS_SCHEME) : 0);
}

static PlannedCell *plan_cells(const FakeRun *run, const Cell *cells, size_t count, Axes spanned)
{
    PlannedCell *planned = mem_alloc(count, sizeof *planned);
    size_t *firsts = axis_first_cells(cells, count, spanned);
    for (size_t i = 0; i < count; i++) {
        const int32_t first = (int32_t)firsts[i];
        const bool borrowed =
            !run->format_1 && cells[i].parts == 0 && !str_equal(cells[i].scheme, cells[0].scheme) &&
            (run->own_plain == NULL || !str_equal(cells[i].scheme, run->own_plain));
        planned[i] = (PlannedCell){&cells[i], run->shards > 0 ? first % run->shards + 1 : 1,
                                   first + 1, borrowed ? cells[0].scheme : NULL};
    }
    return planned;
}

static void measure(Journal *journal, const char *folder, const FakeRun *run, const Cell *cell,
                    const List *builds)
{
    for (size_t b = 0; b < builds->count; b++) {
        Error err = {0};
        FakeArm arm = usual_arm(b);
        if (run->adjust != NULL)
            run->adjust(cell, b, &arm);
        const Arm planned = {
            .cell = cell, .build = &(BuildChoice){.name = builds->items[b]}, .build_index = b};
        if (arm.profile.count > 0)
            assert_succeeded(
                stacks_save(&arm.profile, folder, &planned, "profile", &arm.evidence, &err), &err);
        write_arm(journal, cell, builds->items[b], &arm);
    }
}

void fixture_write(const char *name, const FakeRun *run)
{
    Error err = {0};
    size_t count = 0;
    Cell *cells = make_cells(run, &count);
    List builds = axis_of(run->builds, "master,patched");
    Facts manifest = make_manifest(run, &builds);
    if (!run->format_1)
        facts_set(&manifest, "run", "", "masked", "yes");
    const Axes spanned = run->format_1 ? 0 : add_axes(&manifest, run, cells, count, builds.count);
    PlannedCell *planned = plan_cells(run, cells, count, spanned);
    Journal *journal = journal_create(fixture_path(name), &manifest, planned, count, &err);
    assert_succeeded(journal != NULL, &err);
    for (size_t i = 0; i < count; i++) {
        if (planned[i].measured_under == NULL &&
            (run->shards == 0 || planned[i].shard == run->shard))
            measure(journal, fixture_path(name), run, &cells[i], &builds);
    }
    journal_close(journal);
}

void fixture_rewrite(const FakeRun *run)
{
    assert_true(tree_remove(fixture_path("run")));
    fixture_write("run", run);
}

const Analysis *fixture_analyse(const FakeRun *run, double gate)
{
    Error err = {0};
    List folders = {0};
    list_add(&folders, fixture_path("run"));
    fixture_rewrite(run);
    const Analysis *analysed = analysis_read(&folders, gate, NULL, &err);
    assert_succeeded(analysed != NULL, &err);
    return analysed;
}
