#include "measure/answer_check.h"

#include <math.h>

#include "base/clock.h"
#include "base/mem.h"
#include "diagnose/answers.h"

#define SHARE_OF_TIME 0.1
#define SHORTEST_TIME 0.2
#define LONGEST_TIME 2.0

/* *answers stays NULL for an arm that fails, and for a script that only pgbench can run. */
static bool collect(RunState *run, ArmState *arm, int64_t transactions, Answers **answers,
                    Error *err)
{
    if (!arm_states_assign_servers(run, &arm, 1, err))
        return false;
    const Config *config = run->plan->config;
    AnswerRequest request = {.program = arm->program,
                             .seed = (uint64_t)config->seed,
                             .clients = arm->cell->clients,
                             .transactions = transactions,
                             .time = clock_from_seconds(fmin(
                                 LONGEST_TIME, fmax(SHORTEST_TIME, SHARE_OF_TIME * config->time))),
                             .timeout = clock_from_seconds(config->timeout)};
    Error failure;
    if (arm_state_start_server(arm, run, NULL, &failure)) {
        request.endpoint = server_endpoint(arm->server);
        *answers = answers_collect(&request, &failure);
    }
    return arm_state_halt_server(
        arm, run, *answers == NULL && failure.kind != ERROR_INPUT ? &failure : NULL, err);
}

static bool check_build(RunState *run, ArmState *baseline, const Answers *expected, ArmState *arm,
                        Error *err)
{
    const int64_t transactions = answers_transactions(expected);
    Answers *given = NULL;
    Answers *again = NULL;
    Facts suspected = {0};
    Facts evidence = {0};
    bool ok = collect(run, arm, transactions, &given, err);
    if (ok && given != NULL && answers_differ(expected, NULL, given, &suspected))
        ok = collect(run, baseline, transactions, &again, err);
    if (ok && given != NULL &&
        (again == NULL || !answers_differ(expected, again, given, &evidence)))
        facts_set(&evidence, "answers", "", "same_in", number_int(transactions).text);
    ok = ok && arm_state_save_evidence(arm, run, &evidence, err);
    facts_free(&evidence);
    facts_free(&suspected);
    answers_free(again);
    answers_free(given);
    return ok;
}

bool answer_check_cell(RunState *run, ArmState *states, Error *err)
{
    ArmState *baseline = states;
    Answers *expected = NULL;
    bool ok = true;
    for (ArmState *arm = states + 1; ok && arm < states + run->plan->builds.count; arm++) {
        if (!arm_state_is_running(baseline) || !arm_state_is_running(arm) ||
            !arms_run_the_same(baseline->arm, arm->arm))
            continue;
        ok = expected != NULL || collect(run, baseline, 0, &expected, err);
        if (expected == NULL)
            break;
        ok = check_build(run, baseline, expected, arm, err);
    }
    answers_free(expected);
    return ok;
}
