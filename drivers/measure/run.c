#include "measure/run.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/host.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/progress.h"
#include "measure/arm_settings.h"
#include "measure/chosen_design.h"
#include "measure/comparison.h"
#include "measure/production.h"
#include "measure/run_files.h"
#include "measure/survey.h"
#include "plan/forecast.h"
#include "store/hidden_inputs.h"
#include "store/resume_check.h"
#include "measure/instruction_count.h"

/* The comparisons that are left to this shard, and how far along them the run is. */
typedef struct {
    const Config *config;
    const Comparison **items;
    size_t count;
    size_t done;
    double forecast_done;
    double forecast_total;
    int64_t began;
} Pending;

static void take_up_saved_run(RunState *run)
{
    const Plan *plan = run->plan;
    for (size_t i = 0; i < plan->arms.count; i++) {
        const Arm *arm = &plan->arms.items[i];
        const CellRecord *saved = &run->saved->cells[arm->cell_index];
        run->statuses[i] = saved->results[arm->build_index].status;
        run->cells[arm->cell_index].parts = saved->cell.parts;
        run->cells[arm->cell_index].settings = saved->cell.settings;
    }
}

static size_t first_spec(const Plan *plan, const Comparison *comparison)
{
    size_t index = 0;
    while (plan->arms.specs[index] != comparison->arms[0]->spec)
        index++;
    return index;
}

/* Table by table, since going from one to another copies it whole. Smaller ones come first. */
static Pending find_pending(const RunState *run)
{
    const Plan *plan = run->plan;
    const Comparisons *all = &plan->comparisons;
    Pending pending = {.config = plan->config,
                       .items = mem_alloc(all->count, sizeof(const Comparison *))};
    size_t *specs = mem_alloc(all->count, sizeof *specs);
    for (size_t i = 0; i < all->count; i++) {
        const Comparison *comparison = &all->items[i];
        bool unfinished = false;
        for (size_t a = 0; a < comparison->arm_count; a++)
            unfinished = unfinished || run->statuses[run_state_index(run, comparison->arms[a])] ==
                                           STATUS_UNFINISHED;
        specs[i] = unfinished && plan_shard_of(plan, i) == plan->shard
                       ? first_spec(plan, comparison)
                       : SIZE_MAX;
    }
    for (size_t spec = 0; spec < plan->arms.spec_count; spec++) {
        for (size_t i = 0; i < all->count; i++) {
            if (specs[i] != spec)
                continue;
            pending.items[pending.count++] = &all->items[i];
            pending.forecast_total += forecast_seconds(plan->config, &all->items[i]);
        }
    }
    return pending;
}

static bool check_file_limit(const Plan *plan, Error *err)
{
    const int64_t needed = (int64_t)plan->builds.count * (plan->matrix.most_clients + 64) + 64;
    const int64_t limit = host_raise_file_limit();
    return limit < 0 || limit >= needed ||
           FAIL_HINT(err, ERROR_INPUT,
                     "Raise the hard limit (ulimit -Hn), or ask for fewer clients.",
                     "the run needs %s open files, and the limit is %s", number_int(needed).text,
                     number_int(limit).text);
}

static void want_dataset(RunState *run, const Arm *arm)
{
    run_state_want_tables(run, arm, arm->spec);
}

/* A setup decides its own partition count. The raw files say what it really made. */
static void find_partition_count(RunState *run, size_t index)
{
    const size_t builds = run->plan->builds.count;
    const char *fact = NULL;
    for (size_t i = index * builds;
         fact == NULL && i < (index + 1) * builds && run->tables[i] != NULL; i++)
        fact = pairs_get(&dataset_in_use(run->tables[i])->facts, "partitions");
    Cell *cell = &run->cells[index];
    const int32_t found = (int32_t)number_int_or(fact, number_max(cell->parts, 0));
    if (cell->parts == CELL_PARTS_UNKNOWN)
        cell->parts = found;
    if (found == cell->parts)
        return;
    char *warning = str_format("with :parts at %d, the setup's largest table has %d partitions",
                               cell->parts, found);
    run_state_warn(run, warning);
}

static bool build_datasets(RunState *run, const Pending *pending, Error *err)
{
    const Plan *plan = run->plan;
    /* Every shard lists every cell, with its count. */
    for (size_t i = 0; run->cells[0].parts == CELL_PARTS_UNKNOWN && i < plan->arms.count; i++)
        want_dataset(run, &plan->arms.items[i]);
    for (size_t i = 0; i < pending->count; i++) {
        for (size_t a = 0; a < pending->items[i]->arm_count; a++)
            want_dataset(run, pending->items[i]->arms[a]);
    }
    bool ok = run_state_build_tables(run, err);
    /* The probes' setups add default partitions and the like to :parts. */
    for (size_t i = 0; ok && !plan->config->review && i < plan->matrix.count; i++)
        find_partition_count(run, i);
    for (size_t i = 0; ok && i < plan->arms.count; i++)
        ok = run->tables[i] == NULL || arm_check_stored_settings(run, &plan->arms.items[i], err);
    return ok && production_scale_memory(run, err);
}

static void warn_of_other_runs(RunState *run)
{
    if (scratch_other_runs(run->scratch) > 0)
        run_state_warn(run, "another partbench run is using this machine, and the two disturb each "
                            "other's timings");
}

static bool get_ready(RunState *run, const Pending *pending, Error *err)
{
    const Plan *plan = run->plan;
    bool ok = (run->saved == NULL || resume_check_cpus(plan, run->saved, err)) &&
              check_file_limit(plan, err) && run_state_open_builds(run, err) &&
              (!config_counts_instructions(plan->config) || instruction_count_check(run, err));
    for (size_t i = 0; ok && run->saved != NULL && i < plan->builds.count; i++)
        ok = resume_check_build(plan->builds.items[i].name, run->installations[i]->build,
                                run->saved, err);
    if (ok)
        warn_of_other_runs(run);
    return ok && build_datasets(run, pending, err) && run_files_write(run, err);
}

/* The line. The forecast shares out the time, and the pace so far scales it. */
static char *progress_line(const Pending *pending, double share)
{
    const Comparison *current = pending->items[pending->done];
    const double done = pending->forecast_done + share * forecast_seconds(pending->config, current);
    const double pace = (clock_seconds(clock_now() - pending->began) + 5) / (done + 5);
    char *name = comparison_describe(current);
    return str_format("[%zu/%zu, %s left] %s", pending->done + 1, pending->count,
                      number_duration(pace * (pending->forecast_total - done)).text, name);
}

static void report_progress(void *context, double share)
{
    char *line = progress_line(context, share);
    progress_update("%s", line);
}

static bool measure_pending(RunState *run, Pending *pending, Error *err)
{
    pending->began = clock_now();
    for (; pending->done < pending->count; pending->done++) {
        const Comparison *comparison = pending->items[pending->done];
        char *line = progress_line(pending, 0);
        progress_step("%s", line);
        warn_of_other_runs(run);
        Arena *arena = arena_begin();
        const bool measured =
            comparison_measure(run, comparison, (ProgressReport){report_progress, pending}, err);
        arena_end(arena);
        if (!measured)
            return false;
        warn_of_other_runs(run);
        if (!run_state_save_warnings(run, comparison->arms[0], err) ||
            !chosen_design_save(run, err))
            return false;
        pending->forecast_done += forecast_seconds(pending->config, comparison);
    }
    return true;
}

static bool reopen(RunState *run, List *doubts, Error *err)
{
    if (run->saved == NULL)
        return true;
    if (!resume_check_inputs(run->plan, run->saved, doubts, err) ||
        (run->journal = journal_reopen(run->folder, err)) == NULL)
        return false;
    take_up_saved_run(run);
    return true;
}

bool run_open(RunState *run, const Comparison **items, size_t count, Error *err)
{
    List doubts = {0};
    const bool ok = reopen(run, &doubts, err);
    run_state_warn_all(run, &doubts);
    return ok && get_ready(run, &(Pending){.items = items, .count = count}, err);
}

bool run_build_tables(RunState *run, const Comparison *comparison, Error *err)
{
    const size_t built = run->datasets.count;
    for (size_t i = 0; i < comparison->arm_count; i++)
        want_dataset(run, comparison->arms[i]);
    return run->datasets.count == built || build_datasets(run, &(Pending){0}, err);
}

bool run_measure(const Plan *plan, const char *folder, const Record *saved, bool *opened,
                 Error *err)
{
    RunState run = run_state_new(plan, folder, saved);
    List doubts = {0};
    bool ok = survey_take(&run, err) && reopen(&run, &doubts, err);
    Pending pending = find_pending(&run);
    if (ok && pending.count > 0)
        run_state_warn_all(&run, &doubts);
    ok = ok && ((saved != NULL && pending.count == 0) || get_ready(&run, &pending, err));
    *opened = ok;
    ok = ok && measure_pending(&run, &pending, err);
    if (ok)
        hidden_inputs_remove(masking_manifest(journal_masking(run.journal)));
    run_state_close(&run);
    return ok;
}
