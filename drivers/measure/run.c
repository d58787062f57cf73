#include "measure/run.h"

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/progress.h"
#include "plan/forecast.h"
#include "store/manifest.h"
#include "measure/comparison.h"
#include "store/repeat.h"
#include "measure/round.h"
#include "server/settings.h"
#include "dataset/build.h"

typedef struct {
    Inputs *inputs;
    const Record *saved;
    RunState fleet;
    MeasureSetting setting;
    Status *statuses; /* for each job, one for each build */

    size_t warnings_saved;

    const Job *current;
    size_t cells_done;
    size_t cell_count;
    double forecast_done;
    double forecast_total;
    int64_t began;
} Walk;

static Status *statuses_of(const Walk *walk, const Job *job)
{
    return &walk->statuses[(size_t)(job - walk->inputs->jobs) * walk->inputs->builds.count];
}

static const CellRecord *saved_cell(const Walk *walk, const Job *job)
{
    if (walk->saved == NULL)
        return NULL;
    Cell cell = job->planned->cell;
    if (cell.parts == MATRIX_PARTS_UNKNOWN && walk->saved->cell_count > 0)
        cell.parts = walk->saved->cells[0].cell.parts;
    return record_find(walk->saved, &cell);
}

static bool is_pending(const Walk *walk, const Job *job)
{
    bool pending = false;
    for (size_t i = 0; i < walk->inputs->builds.count; i++)
        pending = pending || statuses_of(walk, job)[i] == STATUS_UNFINISHED;
    return pending && inputs_job_is_ours(walk->inputs, job);
}

static void find_pending_cells(Walk *walk)
{
    const Inputs *inputs = walk->inputs;
    for (const Job *job = inputs->jobs; job < inputs->jobs + inputs->matrix.count; job++) {
        const CellRecord *saved = saved_cell(walk, job);
        for (size_t i = 0; saved != NULL && i < inputs->builds.count; i++)
            statuses_of(walk, job)[i] = saved->results[i].status;
        if (is_pending(walk, job)) {
            walk->cell_count++;
            walk->forecast_total += forecast_cell_seconds(inputs, job);
        }
    }
}

static void want_tables(Walk *walk)
{
    const Inputs *inputs = walk->inputs;
    for (const Job *job = inputs->jobs; job < inputs->jobs + inputs->matrix.count; job++) {
        const bool wanted =
            is_pending(walk, job) || job->planned->cell.parts == MATRIX_PARTS_UNKNOWN;
        for (size_t i = 0; wanted && i < walk->fleet.count; i++)
            walk->fleet.members[i].stocks[job->spec].wanted = true;
    }
}

/* A setup file decides its own partition count. The cells say what it really made. */
static void learn_partition_counts(Walk *walk)
{
    Inputs *inputs = walk->inputs;
    for (Job *job = inputs->jobs; job < inputs->jobs + inputs->matrix.count; job++) {
        const char *fact = NULL;
        for (size_t i = 0; fact == NULL && i < walk->fleet.count; i++)
            fact =
                pairs_get(&walk->fleet.members[i].stocks[job->spec].snapshot.facts, "partitions");
        Cell *cell = &job->planned->cell;
        const int32_t found = (int32_t)number_int_or(fact, number_max(cell->parts, 0));
        if (cell->parts == MATRIX_PARTS_UNKNOWN)
            cell->parts = found;
        if (job->parts == MATRIX_PARTS_UNKNOWN && !pairs_get(&inputs->config->defines, "parts"))
            job->parts = found;
        if (found != cell->parts)
            inputs_warn(inputs,
                        str_format("with :parts at %d, the setup's largest table has %d partitions",
                                   cell->parts, found));
    }
}

static void warn_of_conditions(Walk *walk)
{
    if (scratch_other_runs(walk->fleet.scratch) > 0)
        inputs_warn(walk->inputs, str_copy("another partbench run is using this machine, and the "
                                           "two disturb each other's timings"));
}

static bool open_journal(Walk *walk, Error *err)
{
    const char *folder = walk->setting.folder;
    if (walk->saved != NULL)
        return repeat_save(&walk->fleet, folder, err);
    const Matrix *matrix = &walk->inputs->matrix;
    Cell *cells = mem_alloc(matrix->count, sizeof *cells);
    int32_t *shards = mem_alloc(matrix->count, sizeof *shards);
    for (size_t i = 0; i < matrix->count; i++) {
        cells[i] = matrix->cells[i].cell;
        shards[i] = matrix->cells[i].shard;
    }
    Facts manifest = manifest_make(&walk->fleet);
    walk->setting.journal = journal_create(folder, &manifest, cells, shards, matrix->count, err);
    walk->warnings_saved = walk->inputs->warnings.count;
    facts_free(&manifest);
    free(shards);
    free(cells);
    return walk->setting.journal != NULL && repeat_save(&walk->fleet, folder, err);
}

/* The caller's line. The forecast shares out the time, and the pace so far scales it. */
static char *progress_line(const Walk *walk, double share)
{
    const double done =
        walk->forecast_done + share * forecast_cell_seconds(walk->inputs, walk->current);
    const double elapsed = clock_seconds(clock_now() - walk->began);
    const double pace = (elapsed + 5) / (done + 5);
    char *cell = cell_describe(&walk->current->planned->cell);
    char *line = str_format("[%zu/%zu, %s left] %s", walk->cells_done + 1, walk->cell_count,
                            number_duration(pace * (walk->forecast_total - done)).text, cell);
    free(cell);
    return line;
}

/* Those that the manifest lacks, since it is written once, before the first cell. */
static bool save_warnings(Walk *walk, Error *err)
{
    const Inputs *inputs = walk->inputs;
    for (; walk->warnings_saved < inputs->warnings.count; walk->warnings_saved++) {
        if (!journal_add_warning(walk->setting.journal, &walk->current->planned->cell,
                                 inputs->builds.items[0].name,
                                 inputs->warnings.items[walk->warnings_saved], err))
            return false;
    }
    return true;
}

static void report_round(void *context, double share)
{
    /* Saved now in case of a kill. After a failure, the end of the cell tries again. */
    Error ignored;
    (void)!save_warnings(context, &ignored);
    char *line = progress_line(context, share);
    progress_update("%s", line);
    free(line);
}

/* The smaller cell in which this build ran out of memory, or NULL. */
static const Cell *smaller_failure(const Walk *walk, const Job *job, size_t build)
{
    const Inputs *inputs = walk->inputs;
    for (const Job *other = inputs->jobs; other < inputs->jobs + inputs->matrix.count; other++) {
        if (statuses_of(walk, other)[build] == STATUS_OUT_OF_MEMORY &&
            matrix_is_no_smaller(&job->planned->cell, &other->planned->cell))
            return &other->planned->cell;
    }
    return NULL;
}

static bool mark_if_doomed(Walk *walk, const Job *job, size_t build, Error *err)
{
    const BuildState *member = &walk->fleet.members[build];
    Status *status = &statuses_of(walk, job)[build];
    const Error *no_tables = member->stocks[job->spec].failure;
    const Cell *smaller = smaller_failure(walk, job, build);
    if (*status != STATUS_UNFINISHED || (no_tables == NULL && smaller == NULL))
        return true;
    Error failure;
    if (no_tables != NULL)
        failure = *no_tables;
    else
        error_set(&failure, ERROR_MEMORY,
                  "not tried, as %d partitions with %d client%s ran out of memory", smaller->parts,
                  smaller->clients, smaller->clients == 1 ? "" : "s");
    *status = round_status_for(&failure);
    return measure_note_failure(&walk->setting, job, member, *status, &failure, "", err);
}

static bool visit(Walk *walk, const Job *job, Error *err)
{
    walk->current = job;
    char *line = progress_line(walk, 0);
    progress_step("%s", line);
    free(line);
    warn_of_conditions(walk);
    bool ok = true;
    for (size_t i = 0; ok && i < walk->fleet.count; i++)
        ok = mark_if_doomed(walk, job, i, err);
    ok =
        ok && measure_cell(&walk->setting, job, saved_cell(walk, job), statuses_of(walk, job), err);
    if (ok)
        warn_of_conditions(walk);
    ok = ok && save_warnings(walk, err);
    walk->cells_done++;
    walk->forecast_done += forecast_cell_seconds(walk->inputs, job);
    return ok;
}

/* Table by table, since going from one to another copies it whole. Smaller ones come first. */
static bool visit_all(Walk *walk, Error *err)
{
    const Inputs *inputs = walk->inputs;
    walk->began = clock_now();
    for (size_t spec = 0; spec < inputs->dataset_spec_count; spec++) {
        for (const Job *job = inputs->jobs; job < inputs->jobs + inputs->matrix.count; job++) {
            if (job->spec == spec && is_pending(walk, job) && !visit(walk, job, err))
                return false;
        }
    }
    return true;
}

static bool get_ready(Walk *walk, Error *err)
{
    if ((walk->saved != NULL && !manifest_check_cpus(walk->inputs, walk->saved, err)) ||
        !run_state_open(&walk->fleet, walk->inputs, err) ||
        (walk->saved != NULL && !manifest_check_builds(&walk->fleet, walk->saved, err)))
        return false;
    warn_of_conditions(walk);
    want_tables(walk);
    if (!dataset_build(&walk->fleet, err))
        return false;
    learn_partition_counts(walk);
    const Facts *earlier = walk->saved != NULL ? &walk->saved->manifest : NULL;
    return settings_size(&walk->fleet, earlier, err) && open_journal(walk, err);
}

bool run_measure(Inputs *inputs, const char *folder, const Record *saved, bool *opened, Error *err)
{
    Walk walk = {.inputs = inputs, .saved = saved};
    walk.setting = (MeasureSetting){
        .fleet = &walk.fleet, .folder = folder, .report = report_round, .context = &walk};
    walk.statuses = mem_alloc(inputs->matrix.count * inputs->builds.count, sizeof *walk.statuses);
    bool ok = true;
    if (saved != NULL) {
        ok = manifest_check_inputs(inputs, saved, err) &&
             (walk.setting.journal = journal_reopen(folder, err)) != NULL;
    }
    if (ok)
        find_pending_cells(&walk);
    const bool idle = saved != NULL && walk.cell_count == 0;
    ok = ok && (idle || get_ready(&walk, err));
    *opened = ok;
    ok = ok && (idle || visit_all(&walk, err));
    run_state_close(&walk.fleet);
    journal_close(walk.setting.journal);
    free(walk.statuses);
    return ok;
}
