#include "review/reach.h"

#include "base/clock.h"
#include "base/mem.h"
#include "diagnose/coverage.h"
#include "measure/traced_server.h"
#include "store/change_facts.h"

#define PREPARED_EXECUTIONS (EXECUTIONS_BEFORE_A_PLAN_IS_CHOSEN + 1)
#define LONGEST_WARM_UP (2 * NS_PER_S)
#define STEADY_TIME (40 * NS_PER_MS)
/* A function that only the warm-up ran may have left something behind, such as a chosen plan. */
#define WEIGHT_OF_WARM_UP 1e-4

typedef struct {
    Reach *reach;
    int32_t clients;
    bool connect_each;
    Phase warm_up;
    PhaseTotals steady;
} Tracer;

static bool run_warm_up(ClientSet *clients, void *context, Error *err)
{
    Tracer *tracer = context;
    PhaseTotals totals = {0};
    const bool ok = client_set_run(clients, &tracer->warm_up, NULL, &totals, err);
    /* The next warm-up must do the same. */
    tracer->warm_up =
        (Phase){.kind = PHASE_WARM_UP, .count = number_max(totals.ended / tracer->clients, 1)};
    return ok;
}

static bool run_until_steady(ClientSet *clients, void *context, Error *err)
{
    Tracer *tracer = context;
    const Phase rest = {.kind = PHASE_WARM_UP, .count = INT32_MAX, .length = STEADY_TIME};
    return run_warm_up(clients, tracer, err) &&
           client_set_run(clients, &rest, NULL, &tracer->steady, err);
}

/* A backend's first transactions fill its caches, so a second one runs only those, to take off. */
static bool count_functions(TracedServer *server, void *context, Error *err)
{
    Tracer *tracer = context;
    Reach *reach = tracer->reach;
    const Change *change = server->arm->installation->build->change;
    server->options.connect_each = tracer->connect_each;
    const int64_t *counts = traced_server_count(server, run_until_steady, tracer, err);
    if (counts == NULL)
        return false;
    const PhaseTotals steady = tracer->steady;
    reach->latency = clock_seconds(steady.wall) / (double)number_max(steady.ended, 1);
    size_t count = 0;
    const FunctionCount *all = coverage_by_function(change, counts, &count);
    reach->runs_change = false;
    for (size_t i = 0; i < count; i++)
        reach->runs_change = reach->runs_change || all[i].count > 0;
    const int64_t *early = reach->runs_change && count > 1
                               ? traced_server_count(server, run_warm_up, tracer, err)
                               : mem_alloc(change->line_count, sizeof *early);
    if (early == NULL)
        return false;
    const FunctionCount *first = coverage_by_function(change, early, &count);
    change_facts_add_counts(&reach->evidence, change, counts,
                            steady.ended + tracer->warm_up.count * tracer->clients);
    for (size_t i = 0; i < count; i++) {
        const double later = (double)(all[i].count - first[i].count);
        if (all[i].count > 0)
            facts_set_real(&reach->evidence, KIND_CHANGED_FUNCTION, all[i].function, FACT_RUNS,
                           (later > 0 ? later : WEIGHT_OF_WARM_UP * (double)all[i].count) /
                               (double)number_max(steady.ended, 1));
    }
    return true;
}

bool reach_find(RunState *run, const Arm *arm, Reach *reach, Error *err)
{
    const Change *change = run->installations[arm->build_index]->build->change;
    *reach = (Reach){.runs_change = true};
    if (change == NULL || change->line_count == 0 ||
        run->tables[run_state_index(run, arm)]->failure != NULL)
        return true;
    ArmState state;
    if (!arm_state_open(&state, run, arm, err))
        return false;
    if (!arm_state_is_running(&state))
        return true;
    const bool prepared = program_protocol(state.program) == PROTOCOL_PREPARED;
    Tracer tracer = {.reach = reach,
                     .clients = state.cell->clients,
                     .connect_each = matrix_probe(&run->plan->matrix, arm->cell)->connect,
                     .warm_up = {.kind = PHASE_WARM_UP,
                                 .count = prepared ? PREPARED_EXECUTIONS : 1,
                                 .length = LONGEST_WARM_UP}};
    bool traced = false;
    const bool ok = traced_server_run(run, &state, count_functions, &tracer, &traced, err);
    reach->runs_change = reach->runs_change || !traced || change->untraced.count > 0;
    return ok;
}
