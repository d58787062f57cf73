#include "review/search_state.h"

#include <math.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/mem.h"
#include "base/progress.h"
#include "measure/comparison.h"
#include "measure/run.h"

/* A run takes a saved one's cells by their places in the plan, and a review lists only some. */
static const Record *in_order_of_plan(const SearchState *state, const Record *saved)
{
    const Matrix *matrix = &state->plan->matrix;
    Record *ordered = mem_alloc(1, sizeof *ordered);
    *ordered = *saved;
    ordered->cell_count = matrix->count;
    ordered->cells = mem_alloc(matrix->count, sizeof *ordered->cells);
    for (size_t i = 0; i < matrix->count; i++) {
        const CellRecord *found = record_find(saved, &matrix->cells[i]);
        state->listed[i] = found != NULL;
        ordered->cells[i] =
            found != NULL ? *found
                          : (CellRecord){.cell = matrix->cells[i],
                                         .results = mem_alloc(saved->builds.count, sizeof(Result))};
    }
    return ordered;
}

static double seconds_spent(const Record *saved)
{
    double most = 0;
    for (size_t i = 0; saved != NULL && i < saved->cell_count; i++)
        most = fmax(most, facts_number(&saved->cells[i].results[1].evidence, KIND_REVIEW, "",
                                       FACT_SECONDS));
    return most;
}

bool search_state_open(SearchState *state, const Plan *plan, const char *folder,
                       const Record *saved, Error *err)
{
    *state = (SearchState){.plan = plan, .listed = mem_alloc(plan->matrix.count, sizeof(bool))};
    state->run = run_state_new(plan, folder, saved != NULL ? in_order_of_plan(state, saved) : NULL);
    /* The manifest needs some cell's settings. The oldest probe's setup suits any build. */
    size_t oldest = 0;
    for (size_t i = 0; i < plan->matrix.count; i++) {
        if (matrix_probe(&plan->matrix, &plan->matrix.cells[i])->since <
            matrix_probe(&plan->matrix, &plan->matrix.cells[oldest])->since)
            oldest = i;
    }
    const Comparison *first = search_state_comparison(state, oldest);
    const bool ok = run_open(&state->run, &first, 1, err);
    state->began = clock_now() - clock_from_seconds(seconds_spent(saved));
    return ok;
}

double search_state_seconds(const SearchState *state)
{
    return clock_seconds(clock_now() - state->began);
}

double search_state_left(const SearchState *state, double share)
{
    return share * state->plan->config->budget - search_state_seconds(state);
}

const Comparison *search_state_comparison(const SearchState *state, size_t cell)
{
    const Comparisons *all = &state->plan->comparisons;
    return &all->items[all->of_cell[cell]];
}

bool search_state_has_measured(const SearchState *state, size_t cell)
{
    const Status *statuses = &state->run.statuses[cell * state->plan->builds.count];
    return statuses[0] != STATUS_UNFINISHED && statuses[1] != STATUS_UNFINISHED;
}

bool search_state_can_run(const SearchState *state, size_t cell)
{
    const Matrix *matrix = &state->plan->matrix;
    Installation *const *installations = state->run.installations;
    return matrix_probe(matrix, &matrix->cells[cell])->since <=
           number_min(installations[0]->build->major, installations[1]->build->major);
}

void search_state_show(SearchState *state, const char *stage, size_t done, size_t count,
                       size_t cell)
{
    const Cell *own = &state->plan->matrix.cells[cell];
    state->progress = str_format("[%s %zu/%zu, %s of %s] %s%s", stage, done + 1, count,
                                 number_duration(search_state_seconds(state)).text,
                                 number_duration(state->plan->config->budget).text, own->workload,
                                 own->parts > 0 ? str_format(", %d partitions", own->parts) : "");
    progress_step("%s", state->progress);
}

static void report_progress(void *context, double share)
{
    const SearchState *state = context;
    progress_update("%s: %.0f%%", state->progress, 100 * share);
}

static bool list_cell(SearchState *state, size_t cell, const Facts *evidence, Error *err)
{
    const Plan *plan = state->plan;
    const RunState *run = &state->run;
    const PlannedCell planned = {.cell = &run->cells[cell],
                                 .shard = 1,
                                 .comparison = (int32_t)plan->comparisons.of_cell[cell] + 1};
    Facts spent = {0};
    facts_set_real(&spent, KIND_REVIEW, "", FACT_SECONDS, search_state_seconds(state));
    const char *build = plan->builds.items[1].name;
    const bool ok = state->listed[cell] || journal_add_cell(run->journal, &planned, err);
    state->listed[cell] = true;
    return ok && journal_add_evidence(run->journal, planned.cell, build, &spent, err) &&
           (evidence->count == 0 ||
            journal_add_evidence(run->journal, planned.cell, build, evidence, err));
}

bool search_state_measure(SearchState *state, size_t cell, Effort effort, const Facts *evidence,
                          Error *err)
{
    if (search_state_has_measured(state, cell))
        return true;
    const Matrix *matrix = &state->plan->matrix;
    const Comparison *comparison = search_state_comparison(state, cell);
    if (!run_build_tables(&state->run, comparison, err))
        return false;
    const ProbeFile *probe = matrix_probe(matrix, &matrix->cells[cell]);
    Config config = *state->plan->config;
    config.rounds = effort.rounds;
    config.time = effort.time;
    config.profile = effort.profile;
    config.connect = probe->connect;
    Installation *const *installations = state->run.installations;
    if (!probe->connect && installations[0]->remote == NULL && installations[1]->remote == NULL)
        config.metric = str_copy(metric_name(METRIC_MEMORY)); /* tps is timed all the same */
    config.without_evidence = cell_is_screened(&matrix->cells[cell]);
    /* Comparing whole databases would take most of the screen's time at a large count. */
    config.without_answers =
        config.without_evidence && matrix->cells[cell].parts > probe->counts[0];
    Plan stage = *state->plan;
    stage.config = &config;

    state->run.plan = &stage;
    Arena *arena = arena_begin();
    const bool ok =
        list_cell(state, cell, evidence, err) &&
        comparison_measure(&state->run, comparison, (ProgressReport){report_progress, state}, err);
    arena_end(arena);
    state->run.plan = state->plan;
    return ok;
}
