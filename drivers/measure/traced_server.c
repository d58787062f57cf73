#include "measure/traced_server.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/progress.h"
#include "diagnose/coverage.h"

bool traced_server_run(RunState *run, ArmState *arm, TracedWork *work, void *context, bool *traced,
                       Error *err)
{
    const Config *config = run->plan->config;
    const Cpus anywhere = {0};
    TracedServer server = {.arm = arm};
    if (!arm_states_assign_servers(run, &arm, 1, err) ||
        (server.pool = thread_pool_new(1, &anywhere, err)) == NULL)
        return false;
    Error failure;
    *traced =
        arm_state_start_program(arm, clock_from_seconds(config->timeout), CHANGE_PROGRAM, &failure);
    if (*traced) {
        server.options = arm_state_client_options(arm, config);
        server.options.threads = 1;
        server.options.seed = (uint64_t)config->seed;
        *traced = work(&server, context, &failure);
    }
    server_halt(arm->server);
    thread_pool_free(server.pool);
    if (!*traced && !interrupt_pending())
        progress_warn("the changed lines of \"%s\" were not traced in %s: %s",
                      arm->arm->build->name, cell_describe(arm->cell), failure.message);
    return interrupt_check(err);
}

int64_t *traced_server_count(const TracedServer *server, TracedLoad *load, void *context,
                             Error *err)
{
    Tracing *tracing = coverage_begin(server->arm->server, server->pool, &server->options, err);
    if (tracing == NULL)
        return NULL;
    const bool ran = load(coverage_clients(tracing), context, err);
    if (!ran)
        server_halt(server->arm->server);
    Error later;
    int64_t *counts = coverage_end(tracing, ran ? err : &later);
    return ran ? counts : NULL;
}
