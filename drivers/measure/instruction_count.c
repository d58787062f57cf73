#include "measure/instruction_count.h"

#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "base/progress.h"
#include "diagnose/callgrind.h"
#include "diagnose/hardware_counter.h"
#include "measure/prewarm.h"
#include "measure/warmup.h"
#include "server/conn.h"

#define BATCHES 6
#define BATCH_SECONDS 0.5
#define MOST_IN_A_BATCH 2000
#define SWEEP_SECONDS 15.0
#define GATED_SWEEP_SECONDS 300.0 /* where the run is judged by instructions */
#define FIRST_MEETING 1e-4        /* seconds that it costs a backend to meet a partition */

/* The same for every build of the cell, so that all run the same transactions. */
typedef struct {
    const Config *config;
    const char *folder;     /* the run's */
    const Account *account; /* the servers' */
    char *valgrind;         /* NULL for hardware counters */
    int64_t batch;
    int64_t sweep; /* at most */
    int64_t timeout;
    ThreadPool *pool;
} Counting;

/* One server that is being counted. */
typedef struct {
    const Counting *counting;
    char *dumps; /* callgrind's folder */
    int counter; /* or else the hardware's */
    int64_t counted;
    ClientSet *client;
    PGconn *observer; /* stays open, since callgrind reports each process that ends */
} CountedServer;

bool instruction_count_check(const RunState *run, Error *err)
{
    for (size_t i = 0; i < run->plan->builds.count; i++) {
        if (run->installations[i]->remote != NULL)
            return FAIL_HINT(err, ERROR_INPUT, "Give the build as a path.",
                             "the instructions of the running server \"%s\" cannot be counted",
                             run->plan->builds.items[i].name);
    }
    char *valgrind = path_find_program("valgrind");
    const bool found = valgrind != NULL || hardware_counter_exists();
    return found ||
           FAIL_HINT(
               err, ERROR_INPUT, "Install valgrind.",
               "this machine has no hardware counter that counts instructions on all of its cores");
}

/* What was counted since the last call. A hardware counter knows no functions. */
static bool collect(CountedServer *server, Stacks *stacks, Error *err)
{
    if (server->dumps != NULL)
        return conn_execute(client_connection(client_set_client(server->client, 0)),
                            CALLGRIND_DUMP_SQL, server->counting->timeout, err) &&
               callgrind_collect(server->dumps, stacks, err) &&
               (stacks->count > 0 || FAIL(err, ERROR_SQL, "valgrind counted no instructions"));
    const int64_t now = hardware_counter_read(server->counter);
    stacks_add(stacks, "", now - server->counted);
    server->counted = now;
    return now >= 0 || FAIL(err, ERROR_SQL, "the hardware counter is in use by another program");
}

static bool run_and_collect(CountedServer *server, int64_t count, Stacks *stacks, Error *err)
{
    PhaseTotals totals;
    return (count == 0 ||
            client_set_run(server->client, &(Phase){.kind = PHASE_WARM_UP, .count = count}, NULL,
                           &totals, err)) &&
           collect(server, stacks, err);
}

static bool count_batches(CountedServer *server, Facts *evidence, Stacks *all, Error *err)
{
    /* Asking costs instructions too, and the second time it costs what it always will. */
    Stacks asking = {0};
    bool ok = true;
    for (int32_t i = 0; ok && i < 3; i++) {
        asking = (Stacks){0};
        ok = run_and_collect(server, 0, &asking, err);
    }
    for (int32_t batch = 1; ok && batch <= BATCHES; batch++) {
        Stacks stacks = {0};
        ok = run_and_collect(server, server->counting->batch, &stacks, err);
        stacks_add_all(&stacks, &asking, -1);
        facts_set(evidence, KIND_INSTRUCTIONS, number_int(batch).text, FACT_COUNT,
                  number_int(stacks_total(&stacks)).text);
        facts_set(evidence, KIND_INSTRUCTIONS, number_int(batch).text, FACT_TRANSACTIONS,
                  number_int(server->counting->batch).text);
        stacks_add_all(all, &stacks, 1);
    }
    return ok;
}

static bool connect_and_count(CountedServer *server, const ArmState *arm, Facts *evidence,
                              Error *err)
{
    const Counting *counting = server->counting;
    server->observer = conn_open(server_endpoint(arm->server), counting->timeout, err);
    if (server->observer == NULL ||
        !prewarm_fill(arm->prewarm, server->observer, counting->timeout, err))
        return false;
    if (counting->valgrind == NULL) {
        server->counter = hardware_counter_open(cluster_pid(server_cluster(arm->server)),
                                                COUNTER_INSTRUCTIONS, counting->account);
        if (server->counter < 0)
            return FAIL_ERRNO(err, "could not count the server's instructions");
    }
    ClientSetOptions options = arm_state_client_options(arm, counting->config);
    options.clients = options.threads = 1;
    options.seed = (uint64_t)counting->config->seed;
    options.timeout = counting->timeout;
    server->client = client_set_new(counting->pool, &options, err);
    double covered = 0;
    Stacks stacks = {0};
    const bool ok = server->client != NULL &&
                    warmup_run_counted(arm, server->client, counting->sweep, &covered, err) &&
                    count_batches(server, evidence, &stacks, err) &&
                    (server->dumps == NULL || stacks_save(&stacks, counting->folder, arm->arm,
                                                          KIND_INSTRUCTIONS, evidence, err));
    facts_set(evidence, KIND_INSTRUCTIONS, "", FACT_COUNTER,
              server->dumps != NULL ? "callgrind" : "hardware");
    facts_set_real(evidence, KIND_INSTRUCTIONS, "", FACT_COVERED, covered);
    return ok;
}

static bool count_arm(RunState *run, ArmState *arm, const Counting *counting, Error *err)
{
    CountedServer server = {.counting = counting, .counter = -1};
    char *sockets = NULL;
    bool ok = arm_states_assign_servers(run, &arm, 1, err) &&
              (counting->valgrind == NULL ||
               scratch_new_home(run->scratch, &server.dumps, &sockets, err));
    List wrapper = ok && server.dumps != NULL ? callgrind_wrapper(counting->valgrind, server.dumps)
                                              : (List){0};
    Facts evidence = {0};
    if (ok) {
        Error failure;
        const int64_t patience = clock_from_seconds(counting->config->timeout);
        const bool counted = arm_state_start_server(arm, patience, &wrapper, &failure) &&
                             connect_and_count(&server, arm, &evidence, &failure);
        if (!counted) {
            error_context(&failure, "while its instructions were counted");
            callgrind_explain(&failure);
        }
        ok = arm_state_halt_server(arm, run, counted ? NULL : &failure, err) &&
             (!counted || arm_state_save_evidence(arm, run, &evidence, err));
    }
    client_set_free(server.client);
    PQfinish(server.observer);
    if (server.counter >= 0)
        close(server.counter);
    if (server.dumps != NULL)
        tree_remove(server.dumps);
    return ok;
}

/* The seconds of server CPU, or else of latency, that the cell's slowest build takes for one. */
static double slowest_cost(const ArmState *states, size_t count)
{
    double slowest = 0;
    for (const ArmState *arm = states; arm < states + count; arm++) {
        if (!arm_state_is_running(arm) || arm->result.sample_count == 0)
            continue;
        const Sample *last = &arm->result.samples[arm->result.sample_count - 1];
        const double seconds =
            last->server_cpu_seconds > 0 ? last->server_cpu_seconds : last->loaded_seconds;
        slowest = fmax(slowest, seconds / fmax((double)last->loaded_transactions, 1));
    }
    return slowest;
}

bool instruction_count_cell(RunState *run, ArmState *states, Error *err)
{
    const size_t builds = run->plan->builds.count;
    const Cpus anywhere = {0};
    const Config *config = run->plan->config;
    Counting counting = {.config = config,
                         .folder = run->folder,
                         .account = scratch_account(run->scratch),
                         .valgrind =
                             hardware_counter_exists() ? NULL : path_find_program("valgrind"),
                         .pool = thread_pool_new(1, &anywhere, err)};
    const double slowdown = counting.valgrind != NULL ? CALLGRIND_SLOWDOWN : 1;
    const double cost = slowest_cost(states, builds);
    counting.batch = (int64_t)fmin(ceil(BATCH_SECONDS / (slowdown * cost)), MOST_IN_A_BATCH);
    const bool patient =
        config_metric(config) == METRIC_INSTRUCTIONS && cost <= WARMUP_SLOW_TRANSACTION;
    counting.sweep = (int64_t)((patient ? GATED_SWEEP_SECONDS : SWEEP_SECONDS) /
                               (slowdown * (cost + FIRST_MEETING)));
    counting.timeout = clock_from_seconds(slowdown * config->timeout);
    bool ok = counting.pool != NULL;
    for (ArmState *arm = states; ok && arm < states + builds; arm++) {
        progress_update("counting the instructions of \"%s\"", arm->arm->build->name);
        ok = !arm_state_is_running(arm) || count_arm(run, arm, &counting, err);
    }
    thread_pool_free(counting.pool);
    return ok;
}
