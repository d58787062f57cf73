#include "measure/arm_state.h"

#include "base/mem.h"
#include "base/progress.h"
#include "measure/arm_settings.h"
#include "base/clock.h"
#include "base/number.h"

bool arm_state_open(ArmState *state, RunState *run, const Arm *arm, Error *err)
{
    const size_t index = run_state_index(run, arm);
    *state = (ArmState){.arm = arm,
                        .cell = &run->cells[arm->cell_index],
                        .installation = run->installations[arm->build_index],
                        .dataset = dataset_in_use(run->tables[index]),
                        .settings = arm_server_settings(run, arm),
                        .status = &run->statuses[index]};
    if (run->saved != NULL) {
        const Result *saved = &run->saved->cells[arm->cell_index].results[arm->build_index];
        for (size_t i = 0; i < saved->sample_count; i++)
            *MEM_PUSH(state->result.samples, state->result.sample_count) = saved->samples[i];
        state->result.last_round = saved->last_round;
        state->has_evidence = saved->sample_count > 0 && saved->evidence.count > 0;
    }
    state->found = run_state_found_sizes(run, arm);
    state->program = arm_program(arm, state->found, config_uses_pgbench(run->plan->config), err);
    return state->program != NULL;
}

void arm_state_close(ArmState *state)
{
    if (state->program != NULL)
        program_free(state->program);
    pairs_free(&state->settings);
    free(state->result.samples);
}

bool arm_state_is_running(const ArmState *state)
{
    return *state->status == STATUS_UNFINISHED;
}

ClientSetOptions arm_state_client_options(const ArmState *state, const RunState *run)
{
    const Config *config = run->plan->config;
    return (ClientSetOptions){.program = state->program,
                              .endpoint = server_endpoint(state->server),
                              .clients = state->cell->clients,
                              .rows_required = workload_requires_rows(state->arm->workload),
                              .timeout = clock_from_seconds(config->timeout),
                              .connect_each = config->connect,
                              .max_tries = config->max_tries > 0 ? config->max_tries : INT64_MAX,
                              .continue_on_error = config->continue_on_error};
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
    free(requests);
    return ok;
}

bool arm_state_start_server(const ArmState *state, const RunState *run, const List *wrapper,
                            Error *err)
{
    const ServerData data = dataset_data(state->dataset);
    const int64_t timeout = clock_from_seconds(run->plan->config->timeout);
    return server_restore(state->server, &data, err) &&
           server_launch(state->server,
                         &(ClusterLaunch){.settings = &state->settings, .wrapper = wrapper}, err) &&
           server_await(state->server, number_max(timeout, SHORTEST_START_PATIENCE), err);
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
        free(log);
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
    char *message =
        str_format("%s%s%s", failure->message, failure->hint[0] ? ". " : "", failure->hint);
    progress_warn("%s: %s on \"%s\": %s", status_name(status), cell, build, message);
    *state->status = status;
    const bool ok = journal_add_outcome(run->journal, state->cell, build, status, message,
                                        log[0] ? log : failure->detail, err);
    free(message);
    free(cell);
    return ok;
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
