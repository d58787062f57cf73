#include "measure/lane.h"

#include <math.h>

#include "base/host.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "server/conn.h"
#include "server/settings.h"

#define GUARD_INTERVAL (50 * NS_PER_MS)
#define SHORTEST_START_PATIENCE (30 * NS_PER_S)

Lane *lane_new(const Course *course, const Member *member, int32_t round, uint64_t seed)
{
    Lane *lane = mem_alloc(1, sizeof *lane);
    lane->course = course;
    lane->member = member;
    lane->stock = &member->stocks[course->job->recipe];
    lane->seed = seed;
    lane->guard = (Guard){.fleet = course->fleet, .server = member->server};
    lane->sample = (Sample){.round = round, .threads = course->placement.threads};
    lane->latencies.statement_count = program_statement_count(course->program);
    lane->latencies.statements = mem_alloc(lane->latencies.statement_count, sizeof(Histogram));
    return lane;
}

void lane_free(Lane *lane)
{
    if (lane == NULL)
        return;
    /* The server first: backends that merely lose their clients would take time to tidy up. */
    server_halt(lane->member->server);
    team_free(lane->team);
    PQfinish(lane->monitor);
    facts_free(&lane->evidence);
    free(lane->latencies.statements);
    free(lane);
}

bool lane_restore(Lane *lane, Error *err)
{
    return server_restore(lane->member->server, &lane->stock->snapshot, err);
}

bool lane_launch(Lane *lane, Error *err)
{
    Pairs settings = settings_for_cell(lane->member, lane->course->job->planned);
    const bool ok = server_launch(lane->member->server, &settings, err);
    pairs_free(&settings);
    return ok;
}

bool lane_await(Lane *lane, Error *err)
{
    const int64_t patience = number_max(lane->course->timeout, SHORTEST_START_PATIENCE);
    Server *server = lane->member->server;
    if (server_await(server, patience, err))
        lane->monitor = conn_open(server_endpoint(server), lane->course->timeout, err);
    return lane->monitor != NULL;
}

pid_t lane_backend(const Lane *lane, int32_t client)
{
    return PQbackendPID(client_connection(team_client(lane->team, client)));
}

static bool pin_backends(const Lane *lane, Error *err)
{
    const Course *course = lane->course;
    if (cpus_count(&course->placement.server) == 0)
        return true;
    /* Root may not move another user's process without CAP_SYS_NICE, which containers lack. */
    const Account *owner = scratch_account(course->fleet->scratch);
    bool ok = process_act_as(owner, err);
    for (int32_t i = 0; ok && i < course->job->planned->cell.clients; i++) {
        const Cpus cpus = placement_for_backend(&course->placement, team_thread_of(lane->team, i));
        ok = cpus_pin(lane_backend(lane, i), &cpus, err);
        if (course->placement.paired)
            cpus_wait_turns(lane_backend(lane, i));
    }
    return process_act_as(NULL, err) && ok;
}

bool lane_connect(Lane *lane, Error *err)
{
    const Course *course = lane->course;
    const TeamOptions options = {.program = course->program,
                                 .endpoint = server_endpoint(lane->member->server),
                                 .clients = course->job->planned->cell.clients,
                                 .seed = lane->seed,
                                 .rows_required = workload_requires_rows(course->job->workload),
                                 .timeout = course->timeout};
    lane->team = team_new(course->crew, &options, err);
    return lane->team != NULL && pin_backends(lane, err);
}

bool lane_work(Lane *lane, const Shift *shift, ShiftTotals *totals, Error *err)
{
    const Watch watch = {guard_look, &lane->guard, GUARD_INTERVAL};
    if (!team_work(lane->team, shift, &watch, totals, err))
        return false;
    lane->committed += totals->succeeded;
    return guard_look(&lane->guard, err);
}

/* Of the clients' backends together, or -1 when that cannot be known. */
static int64_t backend_cpu(const Lane *lane)
{
    if (lane->team == NULL || server_remote(lane->member->server) != NULL)
        return -1;
    int64_t total = 0;
    for (int32_t i = 0; i < lane->course->job->planned->cell.clients; i++) {
        const int64_t used = host_process_cpu(lane_backend(lane, i));
        if (used < 0)
            return -1;
        total += used;
    }
    return total;
}

bool lane_open_sample(Lane *lane, Error *err)
{
    lane->sample.warmup_transactions = lane->committed;
    lane->cpu_before = backend_cpu(lane);
    return server_work_done(lane->member->server, lane->monitor, lane->course->timeout,
                            &lane->work_before, err);
}

void lane_join(Lane *lane, Party *party)
{
    team_join(lane->team, &(Watch){guard_look, &lane->guard, GUARD_INTERVAL}, party);
}

bool lane_add_slices(Lane *lane, const Party *party, int32_t slices, Error *err)
{
    const ShiftTotals totals = party->totals;
    lane->committed += totals.succeeded;
    /*
     * Every client is always in a transaction, so by Little's law the time that a number of whole
     * transactions stand for is their total latency over the number of clients. Unlike a count
     * between two instants, this has no error from transactions cut off at either end.
     */
    const int64_t timed = totals.busy / lane->course->job->planned->cell.clients;
    Sample *sample = &lane->sample;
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
    return interrupt_check(err) && guard_look(&lane->guard, err);
}

/*
 * Clients with different work are timed for different spans, since the slow ones overrun each
 * slice, so their rates are added. For like clients the pooled rate is the sounder one: a client's
 * own reads high when it meets only a few of some rare, slow transaction.
 */
static void rate_clients_apart(Lane *lane)
{
    Sample *sample = &lane->sample;
    if (sample->transactions == 0)
        return;
    const double factor = (double)sample->transactions / team_rate(lane->team) / sample->seconds;
    sample->seconds *= factor;
    for (TracePoint *point = sample->trace; point < sample->trace + sample->trace_count; point++)
        point->microseconds = llround((double)point->microseconds * factor);
}

bool lane_close_sample(Lane *lane, Error *err)
{
    Sample *sample = &lane->sample;
    const int64_t cpu = backend_cpu(lane);
    sample->server_cpu_seconds =
        cpu >= 0 && lane->cpu_before >= 0 ? clock_seconds(cpu - lane->cpu_before) : NAN;
    if (lane->team != NULL)
        team_add_latencies(lane->team, &lane->latencies.transaction, lane->latencies.statements);
    if (lane->team != NULL && program_tells_clients_apart(lane->course->program))
        rate_clients_apart(lane);
    ServerWork work;
    if (!server_work_done(lane->member->server, lane->monitor, lane->course->timeout, &work, err))
        return false;
    sample->wal_bytes = work.wal_bytes - lane->work_before.wal_bytes;
    sample->checkpoints = work.checkpoints - lane->work_before.checkpoints;
    sample->autovacuums = work.autovacuums - lane->work_before.autovacuums;
    return true;
}
