#include "measure/changed_lines.h"

#include <math.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/progress.h"
#include "measure/action_session.h"
#include "measure/traced_server.h"
#include "store/change_facts.h"

#define EXECUTIONS (EXECUTIONS_BEFORE_A_PLAN_IS_CHOSEN + 2)
/* An arm runs for so long, unless the run has so many that together they would take longer. */
#define ARM_SECONDS 0.5
#define RUN_SECONDS 15.0
/* The first executions may take this many times as long. */
#define FIRST_FACTOR 4

typedef struct {
    const RunState *run;
    const ArmState *arm;
    int64_t transactions;
    Facts evidence;
} ArmTrace;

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
static bool run_workload(ClientSet *clients, void *context, Error *err)
{
    ArmTrace *trace = context;
    const RunState *run = trace->run;
    const ArmState *arm = trace->arm;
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
    trace->transactions = totals[0].ended + totals[1].ended;
    return ok;
}

static bool count_lines(TracedServer *server, void *context, Error *err)
{
    ArmTrace *trace = context;
    const int64_t *counts = traced_server_count(server, run_workload, trace, err);
    if (counts != NULL)
        change_facts_add_counts(&trace->evidence, trace->arm->installation->build->change, counts,
                                trace->transactions);
    return counts != NULL;
}

static bool trace_and_save(RunState *run, ArmState *arm, Error *err)
{
    progress_update("finding which changed lines of \"%s\" run", arm->arm->build->name);
    ArmTrace trace = {.run = run, .arm = arm};
    bool traced = false;
    return traced_server_run(run, arm, count_lines, &trace, &traced, err) &&
           (!traced || arm_state_save_evidence(arm, run, &trace.evidence, err));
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
