#include "measure/survey.h"

#include "base/clock.h"
#include "base/mem.h"
#include "measure/log_trial.h"
#include "measure/production.h"
#include "server/conn.h"

static bool survey_keys(const ArmState *arm, const Plan *plan, Survey *survey, Error *err)
{
    const Config *config = plan->config;
    PGconn *conn =
        conn_open(server_endpoint(arm->server), clock_from_seconds(config->timeout), err);
    survey->keys = mem_alloc(config->partition_by.count, sizeof *survey->keys);
    bool ok = conn != NULL;
    for (size_t i = 0; ok && i < config->partition_by.count; i++) {
        PartitionKey key;
        ok = design_read_key(config->partition_by.items[i], &key, err) &&
             design_survey_key(conn, &key, &config->intervals, plan->setup_patience,
                               &survey->keys[i], err);
    }
    PQfinish(conn);
    return ok;
}

/* The first cell's arms get the tables as the setup leaves them. Gives the first that has some. */
static const Arm *load_setup(RunState *run, Error *err)
{
    const Arm *arms = run->plan->arms.items;
    for (const Arm *arm = arms; arm < arms + run->plan->builds.count; arm++)
        run_state_want_tables(run, arm, arm->spec->base != NULL ? arm->spec->base : arm->spec);
    if (!run_state_build_tables(run, err))
        return NULL;
    for (size_t i = 0; i < run->plan->builds.count; i++) {
        if (run->tables[i]->failure == NULL)
            return &arms[i];
    }
    *err = *run->tables[0]->failure;
    return NULL;
}

bool survey_take(RunState *run, Error *err)
{
    const Plan *first = run->plan;
    if (!plan_needs_survey(first))
        return true;
    const Arm *arm = run_state_open_builds(run, err) ? load_setup(run, err) : NULL;
    if (arm == NULL)
        return false;

    /* What a resumed run has saved is of the final plan's cells. */
    const Record *saved = run->saved;
    run->saved = NULL;
    ArmState state;
    ArmState *states[] = {&state};
    Survey survey = first->survey;
    bool ok =
        arm_state_open(&state, run, arm, err) && arm_states_assign_servers(run, states, 1, err);
    run->saved = saved;
    if (!ok)
        return false;
    const int64_t bytes = dataset_count(state.dataset, "bytes");
    ok = arm_state_start_server(&state, clock_from_seconds(first->config->timeout), NULL, err) &&
         survey_keys(&state, first, &survey, err) &&
         (survey.log == NULL || log_trial_run(run, &state, survey.log, err));
    server_halt(state.server);

    Plan *plan = mem_alloc(1, sizeof *plan);
    ok = ok && plan_make_again(plan, first, &survey, err) &&
         production_check(run, bytes, plan->matrix.most_parts, err);
    if (ok)
        run_state_take_plan(run, plan);
    return ok;
}
