#include "measure/arm_round.h"

#include <math.h>

#include "base/mem.h"
#include "diagnose/blocks_read.h"
#include "server/conn.h"

#define MONITOR_INTERVAL (50 * NS_PER_MS)

/*
 * A reading falls short by the shared pages that were touched since the peak, so it takes many. The
 * backends must be idle: one within a transaction is more exact, by up to a megabyte, and a slow
 * arm would get more of those.
 */
static void note_peak_memory(ArmRound *arm)
{
    if (metric_info(config_metric(arm->setup.config))->unit == UNIT_BYTES)
        arm->sample.peak_backend_bytes =
            fmax(arm->sample.peak_backend_bytes, (double)target_peak_memory(&arm->target));
}

static bool monitor_arm(void *context, Error *err)
{
    ArmRound *arm = context;
    const int64_t now = clock_now();
    const bool ok = memory_limit_check(&arm->memory, err);
    pause_watch_look(arm->setup.pause, now, clock_now());
    return ok;
}

ArmRound *arm_round_new(const RoundSetup *setup, const ArmState *state)
{
    ArmRound *arm = mem_alloc(1, sizeof *arm);
    arm->setup = *setup;
    arm->state = state;
    arm->sharers = 1;
    arm->longest_turn = INFINITY;
    arm->target = (Target){.arm = state->arm,
                           .program = state->program,
                           .server = state->server,
                           .pool = setup->pool,
                           .options = arm_state_client_options(state, setup->config),
                           .monitor = {monitor_arm, arm, MONITOR_INTERVAL},
                           .timeout = clock_from_seconds(setup->config->timeout),
                           .evidence = &arm->evidence,
                           .warnings = &arm->warnings};
    arm->memory = setup->memory;
    arm->memory.server = state->server;
    arm->sample =
        (Sample){.round = setup->number,
                 .threads = (int32_t)number_min(setup->placement->threads, state->cell->clients)};
    arm->target.options.threads = arm->sample.threads;
    arm->target.options.seed = setup->seed;
    const int32_t layouts = state->installation->build->layout_count;
    arm->sample.layout = layouts > 1 ? (int32_t)(setup->layout % (uint64_t)layouts) + 1 : 0;
    arm->latencies.statement_count = program_statement_count(state->program);
    arm->latencies.statements = mem_alloc(arm->latencies.statement_count, sizeof(Histogram));
    return arm;
}

void arm_round_stop(ArmRound *arm)
{
    /* The server first: backends that merely lose their clients would take time to tidy up. */
    server_halt(arm->target.server);
    arm_round_disconnect(arm);
    PQfinish(arm->target.observer);
    arm->target.observer = NULL;
}

bool arm_round_restore(ArmRound *arm, Error *err)
{
    const ServerData data = dataset_data(arm->state->dataset);
    program_restart_keys(arm->state->program);
    return server_restore(arm->target.server, &data, err);
}

bool arm_round_launch(ArmRound *arm, Error *err)
{
    const Label program = build_layout_program(arm->state->installation->build,
                                               (int32_t)number_max(arm->sample.layout, 1));
    return server_launch(arm->target.server,
                         &(ClusterLaunch){.settings = &arm->state->settings,
                                          .role = arm->state->arm->spec->preparation.role,
                                          .role_settings = &arm->state->stored_settings,
                                          .program = program.text,
                                          .preload = arm->state->preload,
                                          .evicted = arm->state->scaled_memory > 0,
                                          .address_seed = arm->setup.address_seed},
                         err);
}

bool arm_round_await(ArmRound *arm, Error *err)
{
    Target *target = &arm->target;
    if (server_await(target->server, number_max(target->timeout, SHORTEST_START_PATIENCE), err))
        target->observer = conn_open(server_endpoint(target->server), target->timeout, err);
    return target->observer != NULL;
}

static bool pin_backends(const ArmRound *arm, Error *err)
{
    const Placement *placement = arm->setup.placement;
    if (cpus_count(&placement->server) == 0)
        return true;
    /* Root may not move another user's process without CAP_SYS_NICE, which containers lack. */
    bool ok = process_act_as(scratch_account(arm->setup.scratch), err);
    for (int32_t i = 0; ok && i < arm->state->cell->clients; i++) {
        const Cpus cpus =
            placement_for_backend(placement, client_set_thread_of(arm->target.clients, i));
        ok = cpus_pin(target_backend(&arm->target, i), &cpus, err);
        if (placement->paired)
            cpus_wait_turns(target_backend(&arm->target, i));
    }
    return process_act_as(NULL, err) && ok;
}

bool arm_round_connect(ArmRound *arm, Error *err)
{
    Target *target = &arm->target;
    target->options.endpoint = server_client_endpoint(target->server);
    target->clients = client_set_new(target->pool, &target->options, err);
    return target->clients != NULL && pin_backends(arm, err);
}

void arm_round_disconnect(ArmRound *arm)
{
    client_set_free(arm->target.clients);
    arm->target.clients = NULL;
}

Phase arm_round_scheduled_phase(const ArmRound *arm)
{
    const Config *config = arm->setup.config;
    return (Phase){.kind = PHASE_PLAIN,
                   .rate = fmax(config->rate, 0),
                   .script_rates = arm->target.arm->workload->rates,
                   .latency_limit = clock_from_seconds(fmax(config->latency_limit, 0) / 1000)};
}

bool arm_round_run(ArmRound *arm, const Phase *phase, PhaseTotals *totals, Error *err)
{
    if (!client_set_run(arm->target.clients, phase, &arm->target.monitor, totals, err))
        return false;
    arm->committed += totals->succeeded;
    return memory_limit_check(&arm->memory, err);
}

static bool read_usage(const ArmRound *arm, ServerUsage *usage, Error *err)
{
    const Target *target = &arm->target;
    const size_t count = (size_t)target_connected_clients(target);
    pid_t *backends = mem_alloc(count, sizeof *backends);
    for (size_t i = 0; i < count; i++)
        backends[i] = target_backend(target, (int32_t)i);
    return server_usage(target->server, target->observer, target->timeout, backends, count, usage,
                        err);
}

static bool compares_blocks(const ArmRound *arm)
{
    return config_metric(arm->setup.config) == METRIC_BLOCKS_READ || arm->state->scaled_memory > 0;
}

bool arm_round_open_sample(ArmRound *arm, Error *err)
{
    arm->sample.warmup_transactions = arm->committed;
    const bool ok = conn_number(arm->target.observer,
                                "SELECT current_setting('autovacuum')::bool::int * extract(epoch "
                                "FROM current_setting('autovacuum_naptime')::interval)",
                                arm->target.timeout, &arm->naptime, err);
    arm->naptime = arm->naptime > 0 ? arm->naptime : INFINITY;
    /* The usage is read twice, so that the catalog blocks which that reads are not the arm's. */
    return ok && (arm->state->has_evidence || blocks_note_data_size(&arm->target, err)) &&
           round_trips_open(&arm->round_trips, &arm->target, err) &&
           read_usage(arm, &arm->usage, err) &&
           blocks_rehearse(&arm->target, compares_blocks(arm), err) &&
           blocks_read_so_far(&arm->target, compares_blocks(arm), &arm->blocks_read, err) &&
           read_usage(arm, &arm->usage, err);
}

/* Once there are `most` points, it adds to the last. */
static void add_trace_point(Sample *sample, int32_t most, int64_t transactions, int64_t time)
{
    sample->trace_count += sample->trace_count < most;
    sample->trace[sample->trace_count - 1].transactions += transactions;
    sample->trace[sample->trace_count - 1].microseconds += time / NS_PER_US;
}

void arm_round_add_load(ArmRound *arm, const PhaseTotals *totals)
{
    Sample *sample = &arm->sample;
    sample->loaded_transactions += totals->succeeded;
    sample->driver_cpu_seconds += clock_seconds(totals->cpu);
    const double busiest = sample->driver_busiest * sample->loaded_seconds;
    sample->loaded_seconds += clock_seconds(totals->wall);
    sample->driver_busiest =
        fmin((busiest + clock_seconds(totals->busiest_cpu)) / sample->loaded_seconds, 1);
}

void arm_round_add_slices(ArmRound *arm, const ArmLoad *load, int32_t slices)
{
    const PhaseTotals *totals = &load->totals;
    const int32_t clients = arm->state->cell->clients;
    Sample *sample = &arm->sample;
    arm->committed += totals->succeeded;
    note_peak_memory(arm);
    /*
     * Every client is always in a transaction, so by Little's law the time that a number of whole
     * transactions stand for is their total latency over the number of clients. Unlike a count
     * between two instants, this has no error from transactions cut off at either end.
     */
    const bool closed_loop = load->phase.kind == PHASE_SLICE;
    const int64_t timed = closed_loop ? totals->busy / clients : totals->wall;
    const int32_t points = closed_loop ? SAMPLE_TRACE_POINTS : 1; /* the others have a series */
    if (!load->phase.traced)
        add_trace_point(sample, points, totals->transactions, timed);
    for (size_t i = 0; load->phase.traced && i < PHASE_TRACE_POINTS; i++) {
        if (totals->trace[i].busy > 0)
            add_trace_point(sample, points, totals->trace[i].transactions,
                            totals->trace[i].busy / clients);
    }
    sample->slices += slices;
    sample->transactions += totals->transactions;
    sample->seconds += clock_seconds(timed);
    sample->errors += totals->other_failures;
    sample->retries += totals->retries;
    sample->late += totals->late;
    sample->skipped += totals->skipped;
    sample->unstarted += totals->unstarted;
    sample->deadlocks += totals->deadlocks;
    sample->serialization_failures += totals->serialization_failures;
    arm_round_add_load(arm, totals);
}

bool arm_round_close_sample(ArmRound *arm, Error *err)
{
    ServerUsage after;
    double blocks = NAN;
    if (!read_usage(arm, &after, err) ||
        !blocks_read_so_far(&arm->target, compares_blocks(arm), &blocks, err) ||
        !round_trips_close(&arm->round_trips, &arm->target, &arm->sample, err))
        return false;
    /* Some of a database's growth is never counted as read, so this can fall a little below 0. */
    arm->sample.blocks_read = blocks < arm->blocks_read ? 0 : blocks - arm->blocks_read;
    const ServerUsage *usage = &arm->usage;
    arm->usage = server_usage_between(&arm->usage, &after);
    Sample *sample = &arm->sample;
    sample->server_cpu_seconds = usage->client_cpu + usage->other_cpu + usage->ended_cpu;
    const Histogram *latency = &arm->latencies.transaction;
    sample->max_ms = (double)histogram_max(latency) / NS_PER_MS;
    metrics_take_latency(sample, latency);
    sample->wal_bytes = usage->wal_bytes;
    sample->checkpoints = usage->checkpoints;
    sample->autovacuums = usage->autovacuums;
    return true;
}
