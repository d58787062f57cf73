#include "measure/arm_round.h"

#include <math.h>

#include "base/host.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "server/conn.h"
#include "server/settings.h"

#define GUARD_INTERVAL (50 * NS_PER_MS)
#define SHORTEST_START_PATIENCE (30 * NS_PER_S)

ArmRound *arm_round_new(const ComparisonState *course, const BuildState *member, int32_t round,
                        uint64_t seed)
{
    ArmRound *arm = mem_alloc(1, sizeof *arm);
    arm->course = course;
    arm->member = member;
    arm->stock = &member->stocks[course->job->spec];
    arm->seed = seed;
    arm->guard = (MemoryLimit){.fleet = course->fleet, .server = member->server};
    arm->sample = (Sample){.round = round, .threads = course->placement.threads};
    arm->latencies.statement_count = program_statement_count(course->program);
    arm->latencies.statements = mem_alloc(arm->latencies.statement_count, sizeof(Histogram));
    return arm;
}

void arm_round_free(ArmRound *arm)
{
    if (arm == NULL)
        return;
    /* The server first: backends that merely lose their clients would take time to tidy up. */
    server_halt(arm->member->server);
    client_set_free(arm->client_set);
    PQfinish(arm->monitor);
    facts_free(&arm->evidence);
    free(arm->latencies.statements);
    free(arm);
}

bool arm_round_restore(ArmRound *arm, Error *err)
{
    return server_restore(arm->member->server, &arm->stock->snapshot, err);
}

bool arm_round_launch(ArmRound *arm, Error *err)
{
    Pairs settings = settings_for_cell(arm->member, arm->course->job->planned);
    const bool ok = server_launch(arm->member->server, &settings, err);
    pairs_free(&settings);
    return ok;
}

bool arm_round_await(ArmRound *arm, Error *err)
{
    const int64_t patience = number_max(arm->course->timeout, SHORTEST_START_PATIENCE);
    Server *server = arm->member->server;
    if (server_await(server, patience, err))
        arm->monitor = conn_open(server_endpoint(server), arm->course->timeout, err);
    return arm->monitor != NULL;
}

pid_t arm_round_backend(const ArmRound *arm, int32_t client)
{
    return PQbackendPID(client_connection(client_set_client(arm->client_set, client)));
}

static bool pin_backends(const ArmRound *arm, Error *err)
{
    const ComparisonState *course = arm->course;
    if (cpus_count(&course->placement.server) == 0)
        return true;
    /* Root may not move another user's process without CAP_SYS_NICE, which containers lack. */
    const Account *owner = scratch_account(course->fleet->scratch);
    bool ok = process_act_as(owner, err);
    for (int32_t i = 0; ok && i < course->job->planned->cell.clients; i++) {
        const Cpus cpus =
            placement_for_backend(&course->placement, client_set_thread_of(arm->client_set, i));
        ok = cpus_pin(arm_round_backend(arm, i), &cpus, err);
        if (course->placement.paired)
            cpus_wait_turns(arm_round_backend(arm, i));
    }
    return process_act_as(NULL, err) && ok;
}

bool arm_round_connect(ArmRound *arm, Error *err)
{
    const ComparisonState *course = arm->course;
    const ClientSetOptions options = {.program = course->program,
                                      .endpoint = server_endpoint(arm->member->server),
                                      .clients = course->job->planned->cell.clients,
                                      .threads = thread_pool_size(course->pool),
                                      .seed = arm->seed,
                                      .rows_required =
                                          workload_requires_rows(course->job->workload),
                                      .timeout = course->timeout};
    arm->client_set = client_set_new(course->pool, &options, err);
    return arm->client_set != NULL && pin_backends(arm, err);
}

bool arm_round_work(ArmRound *arm, const Phase *phase, PhaseTotals *totals, Error *err)
{
    const Monitor monitor = {memory_limit_check, &arm->guard, GUARD_INTERVAL};
    if (!client_set_run(arm->client_set, phase, &monitor, totals, err))
        return false;
    arm->committed += totals->succeeded;
    return memory_limit_check(&arm->guard, err);
}

/* Of the clients' backends together, or -1 when that cannot be known. */
static int64_t backend_cpu(const ArmRound *arm)
{
    if (arm->client_set == NULL || server_remote(arm->member->server) != NULL)
        return -1;
    int64_t total = 0;
    for (int32_t i = 0; i < arm->course->job->planned->cell.clients; i++) {
        const int64_t used = host_process_cpu(arm_round_backend(arm, i));
        if (used < 0)
            return -1;
        total += used;
    }
    return total;
}

bool arm_round_open_sample(ArmRound *arm, Error *err)
{
    arm->sample.warmup_transactions = arm->committed;
    arm->cpu_before = backend_cpu(arm);
    return server_work_done(arm->member->server, arm->monitor, arm->course->timeout,
                            &arm->work_before, err);
}

void arm_round_join(ArmRound *arm, ArmLoad *load)
{
    load->clients = arm->client_set;
    load->monitor = (Monitor){memory_limit_check, &arm->guard, GUARD_INTERVAL};
}

bool arm_round_add_slices(ArmRound *arm, const ArmLoad *load, int32_t slices, Error *err)
{
    const PhaseTotals totals = load->totals;
    arm->committed += totals.succeeded;
    /*
     * Every client is always in a transaction, so by Little's law the time that a number of whole
     * transactions stand for is their total latency over the number of clients. Unlike a count
     * between two instants, this has no error from transactions cut off at either end.
     */
    const int64_t timed = totals.busy / arm->course->job->planned->cell.clients;
    Sample *sample = &arm->sample;
    sample->trace[sample->trace_count++] = (TracePoint){totals.transactions, timed / NS_PER_US};
    sample->slices += slices;
    sample->transactions += totals.transactions;
    sample->seconds += clock_seconds(timed);
    sample->deadlocks += totals.deadlocks;
    sample->serialization_failures += totals.serialization_failures;
    sample->loaded_transactions += totals.succeeded;
    sample->driver_cpu_seconds += clock_seconds(totals.cpu);
    const double busiest = sample->driver_busiest * sample->loaded_seconds;
    sample->loaded_seconds += clock_seconds(totals.wall);
    sample->driver_busiest =
        fmin((busiest + clock_seconds(totals.busiest_cpu)) / sample->loaded_seconds, 1);
    return interrupt_check(err) && memory_limit_check(&arm->guard, err);
}

/*
 * Clients with different work are timed for different spans, since the slow ones overrun each
 * slice, so their rates are added. For like clients the pooled rate is the sounder one: a client's
 * own reads high when it meets only a few of some rare, slow transaction.
 */
static void rate_clients_apart(ArmRound *arm)
{
    Sample *sample = &arm->sample;
    if (sample->transactions == 0)
        return;
    const double factor =
        (double)sample->transactions / client_set_rate(arm->client_set) / sample->seconds;
    sample->seconds *= factor;
    for (TracePoint *point = sample->trace; point < sample->trace + sample->trace_count; point++)
        point->microseconds = llround((double)point->microseconds * factor);
}

bool arm_round_close_sample(ArmRound *arm, Error *err)
{
    Sample *sample = &arm->sample;
    const int64_t cpu = backend_cpu(arm);
    sample->server_cpu_seconds =
        cpu >= 0 && arm->cpu_before >= 0 ? clock_seconds(cpu - arm->cpu_before) : NAN;
    if (arm->client_set != NULL)
        client_set_add_latencies(arm->client_set, &arm->latencies.transaction,
                                 arm->latencies.statements);
    if (arm->client_set != NULL && program_tells_clients_apart(arm->course->program))
        rate_clients_apart(arm);
    ServerWork work;
    if (!server_work_done(arm->member->server, arm->monitor, arm->course->timeout, &work, err))
        return false;
    sample->wal_bytes = work.wal_bytes - arm->work_before.wal_bytes;
    sample->checkpoints = work.checkpoints - arm->work_before.checkpoints;
    sample->autovacuums = work.autovacuums - arm->work_before.autovacuums;
    return true;
}
