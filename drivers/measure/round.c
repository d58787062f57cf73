#include "measure/round.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/mem.h"
#include "base/parallel.h"
#include "diagnose/evidence.h"
#include "measure/pgbench.h"
#include "measure/warmup.h"

#define TEARDOWN_FACTOR 1.25
#define SHORTEST_TRACE_POINT 0.04

typedef bool LaneStep(ArmRound *arm, Error *err);

void round_init(Round *round, const ComparisonState *course, int32_t number,
                const bool *taking_part)
{
    const RunState *fleet = course->fleet;
    const uint64_t cell_seed =
        digest_int(cell_digest(&course->job->planned->cell), fleet->inputs->config->seed);
    const uint64_t seed = digest_int(cell_seed, number);
    *round = (Round){.course = course, .number = number, .rng = rng_seeded(seed)};
    round->runners = mem_alloc(fleet->count, sizeof *round->runners);
    /* Who goes first rotates, for whatever a place in the queue may be worth. */
    for (size_t i = 0; i < fleet->count; i++) {
        const size_t member = (i + (size_t)number - 1) % fleet->count;
        if (taking_part[member])
            round->runners[round->count++].arm =
                arm_round_new(course, &fleet->members[member], number, seed);
    }
}

static void free_runner(void *context, size_t index)
{
    Runner *runner = &((Round *)context)->runners[index];
    arm_round_free(runner->arm);
    free(runner->log);
}

void round_free(Round *round)
{
    parallel_run(round->count, (int32_t)round->count, free_runner, round);
    free(round->runners);
    mem_give_back(); /* most of a connection's 32 kB of buffers is never written */
}

Status round_status_for(const Error *failure)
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

/* Takes a arm out of the round after its `failure` was filled in. False if the run must stop. */
static bool drop_out(Runner *runner, Error *err)
{
    const Error *failure = &runner->arm->failure;
    Server *server = runner->arm->member->server;
    if (failure->kind == ERROR_INTERRUPTED || failure->kind == ERROR_SYSTEM) {
        *err = *failure;
        return false;
    }
    runner->status = round_status_for(failure);
    if (runner->status == STATUS_CRASHED && !server_has_crashed(server))
        runner->status = STATUS_FAILED;
    runner->log = server_log_tail(server);
    server_halt(server);
    error_set(err, ERROR_SYSTEM, "the disk that holds the servers' data is full");
    error_detail(err, "%s", runner->log);
    error_hint(err, "Free some space, or set TMPDIR to a folder that has more.");
    return !error_is_full_disk(err) && !error_is_full_disk(failure);
}

static bool is_running(const Runner *runner)
{
    return runner->status == STATUS_UNFINISHED;
}

static bool each_lane(Round *round, LaneStep *step, Error *err)
{
    for (size_t i = 0; i < round->count; i++) {
        Runner *runner = &round->runners[i];
        if (is_running(runner) && !step(runner->arm, &runner->arm->failure) &&
            !drop_out(runner, err))
            return false;
    }
    return true;
}

static void restore_one(void *context, size_t index)
{
    ArmRound *arm = ((Round *)context)->runners[index].arm;
    if (arm_round_restore(arm, &arm->failure))
        arm->failure.kind = ERROR_NONE;
}

static bool launch_if_restored(ArmRound *arm, Error *err)
{
    return arm->failure.kind == ERROR_NONE && arm_round_launch(arm, err);
}

static bool connect_and_warm(ArmRound *arm, Error *err)
{
    return arm_round_connect(arm, err) && warmup_run(arm, err);
}

static bool uses_pgbench(const ComparisonState *course)
{
    return config_uses_pgbench(course->fleet->inputs->config);
}

bool round_prepare(Round *round, Error *err)
{
    parallel_run(round->count, (int32_t)round->count, restore_one, round);
    const int64_t restored = clock_now();
    const bool ok = each_lane(round, launch_if_restored, err) &&
                    each_lane(round, arm_round_await, err) &&
                    (uses_pgbench(round->course) || each_lane(round, connect_and_warm, err));
    /* A first round copies whole tables and later ones little, so stopping and restoring are
     * guessed. */
    round->overhead =
        TEARDOWN_FACTOR * clock_seconds(clock_now() - restored) / (double)round->count;
    return ok;
}

/* Gives each build that is still running `passes` slices. */
static bool take_passes(Round *round, const Phase *slice, int32_t passes, Error *err)
{
    Runner *runners[CONFIG_MAX_BUILDS];
    size_t order[CONFIG_MAX_BUILDS];
    ArmLoad *loads = mem_alloc(round->count, sizeof *loads);
    size_t count = 0;
    for (size_t i = 0; i < round->count; i++) {
        if (is_running(&round->runners[i])) {
            order[count] = count;
            runners[count] = &round->runners[i];
            loads[count].phase = *slice;
            arm_round_join(round->runners[i].arm, &loads[count++]);
        }
    }
    size_t *turns = mem_alloc((size_t)passes * count, sizeof *turns);
    for (int32_t pass = 0; pass < passes; pass++) {
        if (passes > 1) /* single slices are balanced by the rotation from round to round */
            schedule_pass(&round->rng, pass, order, count);
        memcpy(turns + (size_t)pass * count, order, count * sizeof *order);
    }
    size_t culprit = 0;
    bool sound = client_sets_take_turns(loads, count, turns, (size_t)passes * count, &culprit, err);
    for (size_t i = 0; sound && i < count; i++) {
        culprit = i;
        sound = arm_round_add_slices(runners[i]->arm, &loads[i], passes, err);
    }
    free(turns);
    free(loads);
    if (sound)
        return true;
    round->spoiled = true;
    runners[culprit]->arm->failure = *err;
    return drop_out(runners[culprit], err);
}

static bool take_slices(Round *round, double seconds, Error *err)
{
    const ComparisonState *course = round->course;
    double latency = 0;
    for (size_t i = 0; i < round->count; i++) {
        if (is_running(&round->runners[i]))
            latency = fmax(latency, round->runners[i].arm->latency);
    }
    const Slicing slicing = schedule_slices(course->fleet->inputs->config, seconds, latency,
                                            course->job->planned->cell.clients, round->count);
    const Phase slice = {.kind = PHASE_SLICE, .lead = slicing.lead, .length = slicing.length};
    if (slicing.count == 1)
        return take_passes(round, &slice, 1, err);
    /* Each point of the trace is a whole number of mirrored pairs. */
    const int64_t pairs = slicing.count / 2;
    const int64_t points = number_min(number_min(pairs, SAMPLE_TRACE_POINTS),
                                      (int64_t)ceil(seconds / SHORTEST_TRACE_POINT));
    bool ok = true;
    for (int64_t point = 0; ok && !round->spoiled && point < points; point++)
        ok = take_passes(round, &slice,
                         (int32_t)(2 * (pairs * (point + 1) / points - pairs * point / points)),
                         err);
    return ok;
}

static bool take_pgbench_turns(Round *round, double seconds, Error *err)
{
    for (size_t i = 0; i < round->count; i++) {
        Runner *runner = &round->runners[i];
        if (is_running(runner) && !pgbench_measure(runner->arm, seconds, &runner->arm->failure) &&
            !drop_out(runner, err))
            return false;
    }
    return true;
}

bool round_measure(Round *round, double seconds, Error *err)
{
    return each_lane(round, arm_round_open_sample, err) &&
           (uses_pgbench(round->course) ? take_pgbench_turns(round, seconds, err)
                                        : take_slices(round, seconds, err)) &&
           (round->spoiled || each_lane(round, arm_round_close_sample, err));
}

/* pgbench has gone, so clients of our own stand in for it, unless the script needs a shell. */
static bool gather(ArmRound *arm, Error *err)
{
    if (!evidence_check_count(arm, err))
        return false;
    if (uses_pgbench(arm->course) && !connect_and_warm(arm, err))
        return err->kind == ERROR_INPUT;
    return evidence_gather(arm, err);
}

bool round_gather_evidence(Round *round, Error *err)
{
    return round->spoiled || each_lane(round, gather, err);
}
