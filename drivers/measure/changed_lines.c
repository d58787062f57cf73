#include "measure/changed_lines.h"

#include <math.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/progress.h"
#include "diagnose/coverage.h"
#include "measure/action_session.h"
#include "store/change_facts.h"

#define EXECUTIONS (EXECUTIONS_BEFORE_A_PLAN_IS_CHOSEN + 2)
/* An arm runs for so long, unless the run has so many that together they would take longer. */
#define ARM_SECONDS 0.5
#define RUN_SECONDS 15.0
/* The first executions may take this many times as long. */
#define FIRST_FACTOR 4

static bool run_action(const RunState *run, const ArmState *arm, int64_t timeout, Error *err)
{
    ActionSession session = {.action = arm->arm->action, .arm = arm, .scratch = run->scratch};
    bool ok = action_session_start(&session, err);
    while (ok && session.pid > 0) {
        clock_sleep(5 * NS_PER_MS);
        ok = interrupt_check(err) && action_session_poll(&session, err) &&
             (!interrupt_is_overdue(session.started, timeout) ||
              FAIL(err, ERROR_TIMEOUT, "the action did not end in time"));
    }
    action_session_close(&session);
    return ok;
}

/* Each script has its turn, however small its weight. */
static bool run_workload(const RunState *run, const ArmState *arm, ClientSet *clients,
                         int64_t *transactions, Error *err)
{
    const int64_t length =
        clock_from_seconds(fmin(ARM_SECONDS, RUN_SECONDS / (double)run->plan->arms.count));
    const Phase first = {.kind = PHASE_WARM_UP,
                         .count = EXECUTIONS * (int64_t)program_script_count(arm->program),
                         .length = FIRST_FACTOR * length,
                         .scripts_in_turn = true};
    const Phase rest = {.kind = PHASE_WARM_UP, .count = INT32_MAX, .length = length};
    PhaseTotals totals[2] = {0};
    const bool ok = client_set_run(clients, &first, NULL, &totals[0], err) &&
                    (arm->arm->action == NULL ||
                     run_action(run, arm, clock_from_seconds(run->plan->config->timeout), err)) &&
                    client_set_run(clients, &rest, NULL, &totals[1], err);
    *transactions = totals[0].ended + totals[1].ended;
    return ok;
}

static bool trace_arm(const RunState *run, const ArmState *arm, ThreadPool *pool, Facts *evidence,
                      Error *err)
{
    const Config *config = run->plan->config;
    if (!arm_state_start_program(arm, clock_from_seconds(config->timeout), CHANGE_PROGRAM, err))
        return false;
    ClientSetOptions options = arm_state_client_options(arm, config);
    options.threads = 1;
    options.seed = (uint64_t)config->seed;
    Tracing *tracing = coverage_begin(arm->server, pool, &options, err);
    if (tracing == NULL)
        return false;
    Error later;
    int64_t transactions = 0;
    const bool ran = run_workload(run, arm, coverage_clients(tracing), &transactions, err);
    if (!ran)
        server_halt(arm->server);
    const int64_t *counts = coverage_end(tracing, ran ? err : &later);
    if (!ran || counts == NULL)
        return false;
    change_facts_add_counts(evidence, arm->installation->build->change, counts, transactions);
    return true;
}

static bool trace_and_save(RunState *run, ArmState *arm, Error *err)
{
    const Cpus anywhere = {0};
    ThreadPool *pool =
        arm_states_assign_servers(run, &arm, 1, err) ? thread_pool_new(1, &anywhere, err) : NULL;
    if (pool == NULL)
        return false;
    progress_update("finding which changed lines of \"%s\" run", arm->arm->build->name);
    Error failure;
    Facts evidence = {0};
    const bool traced = trace_arm(run, arm, pool, &evidence, &failure);
    server_halt(arm->server);
    thread_pool_free(pool);
    if (!traced && !interrupt_pending())
        progress_warn("the changed lines of \"%s\" were not traced in %s: %s",
                      arm->arm->build->name, cell_describe(arm->cell), failure.message);
    return interrupt_check(err) && (!traced || arm_state_save_evidence(arm, run, &evidence, err));
}

bool changed_lines_trace_cell(RunState *run, ArmState *states, Error *err)
{
    if (run->plan->config->review) /* which traces a probe before it chooses it */
        return true;
    for (ArmState *arm = states; arm < states + run->plan->builds.count; arm++) {
        const Change *change = arm->installation->build->change;
        if (arm_state_is_running(arm) && change != NULL && change->line_count > 0 &&
            !trace_and_save(run, arm, err))
            return false;
    }
    return true;
}
