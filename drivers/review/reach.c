#include "review/reach.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "base/progress.h"
#include "diagnose/coverage.h"
#include "measure/arm_state.h"
#include "store/change_facts.h"

#define PREPARED_EXECUTIONS (EXECUTIONS_BEFORE_A_PLAN_IS_CHOSEN + 1)
#define LONGEST_WARM_UP (2 * NS_PER_S)
#define STEADY_TIME (40 * NS_PER_MS)
/* A function that only the warm-up ran may have left something behind, such as a chosen plan. */
#define WEIGHT_OF_WARM_UP 1e-4

typedef struct {
    const ArmState *arm;
    ThreadPool *pool;
    ClientSetOptions options;
    Phase warm_up;
} Tracer;

/* The counts of the warm-up and then of `steady`, if that is not NULL. */
static int64_t *trace(Tracer *tracer, PhaseTotals *steady, Error *err)
{
    Tracing *tracing = coverage_begin(tracer->arm->server, tracer->pool, &tracer->options, err);
    if (tracing == NULL)
        return NULL;
    ClientSet *clients = coverage_clients(tracing);
    const Phase rest = {.kind = PHASE_WARM_UP, .count = INT32_MAX, .length = STEADY_TIME};
    PhaseTotals first = {0};
    const bool ran = client_set_run(clients, &tracer->warm_up, NULL, &first, err) &&
                     (steady == NULL || client_set_run(clients, &rest, NULL, steady, err));
    /* The next warm-up must do the same. */
    tracer->warm_up = (Phase){.kind = PHASE_WARM_UP,
                              .count = number_max(first.ended / tracer->options.clients, 1)};
    if (!ran)
        server_halt(tracer->arm->server);
    Error later;
    int64_t *counts = coverage_end(tracing, ran ? err : &later);
    return ran ? counts : NULL;
}

/* A backend's first transactions fill its caches, so a second one runs only those, to take off. */
static bool count_functions(Tracer *tracer, Reach *reach, Error *err)
{
    const Change *change = tracer->arm->installation->build->change;
    PhaseTotals steady = {0};
    const int64_t *counts = trace(tracer, &steady, err);
    if (counts == NULL)
        return false;
    reach->latency = clock_seconds(steady.wall) / (double)number_max(steady.ended, 1);
    size_t count = 0;
    const FunctionCount *all = coverage_by_function(change, counts, &count);
    reach->runs_change = false;
    for (size_t i = 0; i < count; i++)
        reach->runs_change = reach->runs_change || all[i].count > 0;
    const int64_t *early = reach->runs_change && count > 1
                               ? trace(tracer, NULL, err)
                               : mem_alloc(change->line_count, sizeof *early);
    if (early == NULL)
        return false;
    const FunctionCount *first = coverage_by_function(change, early, &count);
    change_facts_add_counts(&reach->evidence, change, counts,
                            steady.ended + tracer->warm_up.count * tracer->options.clients);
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
    const Config *config = run->plan->config;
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
    if (!arm_states_assign_servers(run, &(ArmState *){&state}, 1, err))
        return false;
    const bool prepared = program_protocol(state.program) == PROTOCOL_PREPARED;
    const Cpus anywhere = {0};
    Tracer tracer = {.arm = &state,
                     .pool = thread_pool_new(1, &anywhere, err),
                     .warm_up = {.kind = PHASE_WARM_UP,
                                 .count = prepared ? PREPARED_EXECUTIONS : 1,
                                 .length = LONGEST_WARM_UP}};
    if (tracer.pool == NULL)
        return false;
    Error failure;
    bool traced = arm_state_start_program(&state, clock_from_seconds(config->timeout),
                                          CHANGE_PROGRAM, &failure);
    if (traced) {
        tracer.options = arm_state_client_options(&state, config);
        tracer.options.threads = 1;
        tracer.options.seed = (uint64_t)config->seed;
        tracer.options.connect_each = matrix_probe(&run->plan->matrix, arm->cell)->connect;
        traced = count_functions(&tracer, reach, &failure);
    }
    server_halt(state.server);
    thread_pool_free(tracer.pool);
    if (!traced && !interrupt_pending())
        progress_warn("the changed lines were not traced in %s: %s", cell_describe(state.cell),
                      failure.message);
    reach->runs_change = reach->runs_change || !traced || change->untraced.count > 0;
    return interrupt_check(err);
}
