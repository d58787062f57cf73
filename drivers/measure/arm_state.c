#include "measure/arm_state.h"

#include <math.h>

#include "base/mem.h"
#include "base/progress.h"
#include "dataset/collation.h"
#include "measure/arm_settings.h"
#include "measure/production.h"
#include "base/clock.h"
#include "base/number.h"
#include "server/mask.h"

/* Without text indexes, that matters only if another build of the cell has one. */
static bool lacks_collation(const RunState *run, const Arm *arm)
{
    const Dataset *own = dataset_in_use(run->tables[run_state_index(run, arm)]);
    bool matters = dataset_count(own, TABLES_TEXT_INDEXES) > 0;
    for (size_t build = 0; build < run->plan->builds.count; build++) {
        const DatasetUse *other = run->tables[run_state_index(run, arm) - arm->build_index + build];
        matters = matters || (other != NULL && other->failure == NULL &&
                              pairs_get(&dataset_in_use(other)->facts, COLLATION_LACKING) == NULL);
    }
    return matters && pairs_get(&own->facts, COLLATION_LACKING) != NULL;
}

/*
 * On a running server one arm's blocks would evict another's. And the extension takes a transaction
 * id, after which the tables must be copied again.
 */
static Prewarm *new_prewarm(RunState *run, bool remote)
{
    Prewarm *prewarm = mem_alloc(1, sizeof *prewarm);
    *prewarm = (Prewarm){
        .most_bytes = remote ? INT64_MAX : sizes_most_prewarmed((int64_t)run->plan->builds.count),
        .by_load = remote,
        .any_by_load = &run->warms_by_load};
    run->warms_by_load = run->warms_by_load || remote;
    return prewarm;
}

bool arm_state_open(ArmState *state, RunState *run, const Arm *arm, Error *err)
{
    const size_t index = run_state_index(run, arm);
    *state = (ArmState){.arm = arm,
                        .cell = &run->cells[arm->cell_index],
                        .installation = run->installations[arm->build_index],
                        .dataset = dataset_in_use(run->tables[index]),
                        .settings = arm_server_settings(run, arm),
                        .status = &run->statuses[index],
                        .scaled_memory = run->scaled_memory[index],
                        .preload = run->uncached_library};
    if (run->saved != NULL) {
        const Result *saved = &run->saved->cells[arm->cell_index].results[arm->build_index];
        for (size_t i = 0; i < saved->sample_count; i++)
            *MEM_PUSH(state->result.samples, state->result.sample_count) = saved->samples[i];
        state->result.last_round = saved->last_round;
        state->has_evidence = saved->sample_count > 0 && saved->evidence.count > 0;
        const Facts *evidence = &saved->evidence;
        state->unbroken = facts_get(evidence, KIND_TURNS, "", FACT_UNBROKEN) != NULL;
        state->lead = fmax(facts_number(evidence, KIND_TURNS, "", FACT_LEAD), 0);
        state->dropped = facts_get(evidence, KIND_CHOICE, "", FACT_DROPPED) != NULL;
        state->chosen_after =
            (int32_t)number_int_or(facts_get(evidence, KIND_CHOICE, "", FACT_AFTER), 0);
    }
    state->stored_settings = dataset_stored_settings(state->dataset, TABLES_DATABASE_SETTING);
    state->prewarm = new_prewarm(run, state->installation->remote != NULL);
    state->lacks_collation = lacks_collation(run, arm);
    state->found = run_state_found_sizes(run, arm);
    state->program = arm_program(arm, state->found, config_uses_pgbench(run->plan->config), err);
    return state->program != NULL;
}

bool arm_state_is_running(const ArmState *state)
{
    return *state->status == STATUS_UNFINISHED;
}

ClientSetOptions arm_state_client_options(const ArmState *state, const Config *config)
{
    return (ClientSetOptions){.program = state->program,
                              .endpoint = server_client_endpoint(state->server),
                              .clients = state->cell->clients,
                              .rows_required = workload_requires_rows(state->arm->workload),
                              .timeout = clock_from_seconds(config->timeout),
                              .connect_each = config->connect,
                              .max_tries = config->max_tries > 0 ? config->max_tries : INT64_MAX,
                              .continue_on_error =
                                  config->continue_on_error || state->arm->workload->log != NULL};
}

bool arm_states_assign_servers(RunState *run, ArmState *const *states, size_t count, Error *err)
{
    ServerRequest *requests = mem_alloc(count, sizeof *requests);
    size_t asked = 0;
    for (size_t i = 0; i < count; i++) {
        if (arm_state_is_running(states[i]))
            requests[asked++] =
                (ServerRequest){states[i]->installation, dataset_data(states[i]->dataset), NULL};
    }
    const bool ok = server_pool_assign(&run->servers, requests, asked, err);
    for (size_t i = 0, next = 0; i < count; i++)
        states[i]->server = arm_state_is_running(states[i]) ? requests[next++].server : NULL;
    return ok;
}

static bool start(const ArmState *state, int64_t timeout, ClusterLaunch launch, Error *err)
{
    Pairs settings = {0};
    pairs_set_all(&settings, &state->settings);
    if (state->scaled_memory > 0)
        production_allow_cache(&settings);
    program_restart_keys(state->program);
    launch.settings = &settings;
    launch.role = state->arm->spec->preparation.role;
    launch.role_settings = &state->stored_settings;
    const ServerData data = dataset_data(state->dataset);
    return server_restore(state->server, &data, err) &&
           server_launch(state->server, &launch, err) &&
           server_await(state->server, number_max(timeout, SHORTEST_START_PATIENCE), err);
}

bool arm_state_start_server(const ArmState *state, int64_t timeout, const List *wrapper, Error *err)
{
    return start(state, timeout, (ClusterLaunch){.wrapper = wrapper}, err);
}

bool arm_state_start_program(const ArmState *state, int64_t timeout, const char *program,
                             Error *err)
{
    return start(state, timeout, (ClusterLaunch){.program = program}, err);
}

bool arm_state_halt_server(ArmState *state, const RunState *run, const Error *failure, Error *err)
{
    bool ok = failure == NULL;
    if (!ok && (failure->kind == ERROR_INTERRUPTED || failure->kind == ERROR_SYSTEM)) {
        *err = *failure;
    } else if (!ok) {
        const Status status = arm_state_status_after(state, failure);
        char *log = server_log_tail(state->server);
        ok = arm_state_fail(state, run, status, failure, log, err);
    }
    server_halt(state->server);
    return ok;
}

Status arm_state_status_after(const ArmState *state, const Error *failure)
{
    const Status status = status_of_failure(failure);
    return status == STATUS_CRASHED && !server_has_crashed(state->server) ? STATUS_FAILED : status;
}

bool arm_state_save_evidence(const ArmState *state, const RunState *run, const Facts *evidence,
                             Error *err)
{
    return journal_add_evidence(run->journal, state->cell, state->arm->build->name, evidence, err);
}

bool arm_state_fail(ArmState *state, const RunState *run, Status status, const Error *failure,
                    const char *log, Error *err)
{
    const char *build = state->arm->build->name;
    char *cell = cell_describe(state->cell);
    Error told = *failure;
    server_explain(state->server, &told);
    char *message = str_format("%s%s%s", told.message, told.hint[0] ? ". " : "", told.hint);
    progress_warn("%s: %s on \"%s\": %s", status_name(status), cell, build, message);
    *state->status = status;
    log = log[0] ? log : failure->detail;
    if (masking_hides_text(journal_masking(run->journal))) {
        message = mask_error(failure);
        if (!str_equal(mask_log(failure->detail), failure->detail))
            progress_note("%s", failure->detail);
    }
    return journal_add_outcome(run->journal, state->cell, build, status, message, log, err);
}

Status status_of_failure(const Error *failure)
{
    switch (failure->kind) {
    case ERROR_TIMEOUT:
        return STATUS_TIMEOUT;
    case ERROR_MEMORY:
        return STATUS_OUT_OF_MEMORY;
    case ERROR_CRASH:
        return STATUS_CRASHED;
    default:
        return STATUS_FAILED;
    }
}
