#include "measure/round.h"

#include <math.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/parallel.h"
#include "measure/pgbench.h"
#include "measure/slices.h"
#include "measure/warmup.h"
#include "measure/round_evidence.h"
#include "measure/series_turn.h"

/* A first round copies whole tables and later ones little, so stopping and restoring are guessed.
 */
#define TEARDOWN_FACTOR 1.25

/* Arms whose servers are up together: all of the round's, or one. */
typedef struct {
    Round *round;
    ArmRound **arms;
    size_t count;
    const Config *config;
    TurnStyle style;
} LiveArms;

typedef bool ArmStep(ArmRound *arm, Error *err);

/* Takes an arm out of the round after its `failure` was filled in. False if the run must stop. */
static bool drop_out(ArmRound *arm, Error *err)
{
    const Error *failure = &arm->failure;
    Server *server = arm->target.server;
    if (failure->kind == ERROR_INTERRUPTED || failure->kind == ERROR_SYSTEM) {
        *err = *failure;
        return false;
    }
    arm->status = arm_state_status_after(arm->state, failure);
    arm->log = server_log_tail(server);
    server_halt(server);
    error_set(err, ERROR_SYSTEM, "the disk that holds the servers' data is full");
    error_detail(err, "%s", arm->log);
    error_hint(err, "Free some space, or set TMPDIR to a folder that has more.");
    return !error_is_full_disk(err) && !error_is_full_disk(failure);
}

static bool each_arm(const LiveArms *live, ArmStep *step, Error *err)
{
    for (size_t i = 0; i < live->count; i++) {
        ArmRound *arm = live->arms[i];
        if (arm->status == STATUS_UNFINISHED && !step(arm, &arm->failure) && !drop_out(arm, err))
            return false;
    }
    return true;
}

static void restore_one(void *context, size_t index)
{
    ArmRound *arm = ((ArmRound **)context)[index];
    if (arm_round_restore(arm, &arm->failure))
        arm->failure.kind = ERROR_NONE;
}

static void stop_one(void *context, size_t index)
{
    arm_round_stop(((ArmRound **)context)[index]);
}

static bool launch_if_restored(ArmRound *arm, Error *err)
{
    return arm->failure.kind == ERROR_NONE && arm_round_launch(arm, err);
}

static bool connect_and_warm(ArmRound *arm, Error *err)
{
    return arm_round_connect(arm, err) && warmup_run(arm, err);
}

/* The load that will be timed, at its own rate. */
static bool run_untimed(ArmRound *arm, const Config *config, double seconds, Error *err)
{
    if (config_uses_pgbench(config))
        return pgbench_run_untimed(arm, seconds, err);
    Phase phase = arm_round_scheduled_phase(arm);
    phase.kind = PHASE_WARM_UP;
    phase.length = clock_from_seconds(seconds);
    PhaseTotals totals;
    return arm_round_run(arm, &phase, &totals, err);
}

static bool prepare(const LiveArms *live, double *overhead, Error *err)
{
    parallel_run(live->count, (int32_t)live->count, restore_one, live->arms);
    const int64_t restored = clock_now();
    const bool pgbench = config_uses_pgbench(live->config);
    bool ok = each_arm(live, launch_if_restored, err) && each_arm(live, arm_round_await, err) &&
              (pgbench || each_arm(live, connect_and_warm, err));
    *overhead = TEARDOWN_FACTOR * clock_seconds(clock_now() - restored) / (double)live->count;

    ArmRound *arm = live->arms[0];
    if (ok && live->style.lead > 0 && arm->status == STATUS_UNFINISHED)
        ok = run_untimed(arm, live->config, live->style.lead, &arm->failure) || drop_out(arm, err);
    return ok;
}

/* A step that the running arms take together. On a failure, *culprit is the arm. */
typedef bool JointStep(const LiveArms *running, double seconds, size_t *culprit, Error *err);

static bool together(const LiveArms *live, JointStep *step, double seconds, Error *err)
{
    LiveArms running = *live;
    running.arms = mem_alloc(live->count, sizeof(ArmRound *));
    running.count = 0;
    for (size_t i = 0; i < live->count; i++) {
        if (live->arms[i]->status == STATUS_UNFINISHED)
            running.arms[running.count++] = live->arms[i];
    }
    size_t culprit = 0;
    bool ok = running.count == 0 || step(&running, seconds, &culprit, err);
    if (!ok) {
        live->round->spoiled = running.count > 1;
        running.arms[culprit]->failure = *err;
        ok = drop_out(running.arms[culprit], err);
    }
    free(running.arms);
    return ok;
}

static bool take_turns(const LiveArms *running, double seconds, size_t *culprit, Error *err)
{
    const int64_t throttled = cpus_throttled();
    const int64_t began = clock_now();
    const bool ok =
        config_uses_pgbench(running->config) ? pgbench_measure(running->arms[0], seconds, err)
        : config_has_series(running->config) ? series_turn_take(running->arms[0], seconds, err)
                                             : slices_take(running->arms, running->count, seconds,
                                                           running->style.unbroken, culprit, err);
    running->round->throttled =
        fmax(running->round->throttled,
             (double)(cpus_throttled() - throttled) / (double)(clock_now() - began + 1));
    return ok;
}

static bool time_planning(const LiveArms *running, double seconds, size_t *culprit, Error *err)
{
    return config_metric(running->config) != METRIC_PLANNING ||
           round_evidence_time_planning(running->arms, running->count, seconds, culprit, err);
}

/* A running server has one WAL for all of its databases, so the evidence measures each arm's. */
static void forget_shared_wal(const LiveArms *live)
{
    for (size_t i = 0; i < live->count * live->count; i++) {
        ArmRound *arm = live->arms[i / live->count];
        const ArmRound *other = live->arms[i % live->count];
        if (arm != other &&
            installations_share_a_server(arm->state->installation, other->state->installation))
            arm->sample.wal_bytes = NAN;
    }
}

/* *seconds is 0 until the round's first arms are ready, which settles it for the rest. */
static bool take_live(const LiveArms *live, double *seconds, RoundLength *length, void *context,
                      Error *err)
{
    const Round *round = live->round;
    double overhead = 0;
    bool ok = prepare(live, &overhead, err);
    *seconds = *seconds > 0 ? *seconds : length(context, overhead);
    ok = ok && each_arm(live, arm_round_open_sample, err) &&
         together(live, take_turns, *seconds, err);
    if (ok && !round->spoiled && !pause_watch_saw_stop(&round->pause)) {
        ok = each_arm(live, arm_round_close_sample, err) &&
             together(live, time_planning, *seconds, err) &&
             (round->spoiled || each_arm(live, round_evidence_gather, err));
        forget_shared_wal(live);
    }
    parallel_run(live->count, (int32_t)live->count, stop_one, live->arms);
    return ok;
}

bool round_take(Round *round, RoundSetup setup, ArmState *const *states, size_t count,
                TurnStyle style, RoundLength *length, void *context, Error *err)
{
    *round = (Round){.arms = mem_alloc(count, sizeof(ArmRound *)), .pause = pause_watch_new()};
    setup.pause = &round->pause;
    /* Who goes first rotates, for whatever a place in the queue may be worth. */
    for (size_t i = 0; i < count; i++) {
        const ArmState *state = states[(i + (size_t)setup.number - 1) % count];
        if (arm_state_is_running(state))
            round->arms[round->count++] = arm_round_new(&setup, state);
    }
    const size_t at_once = style.unbroken ? 1 : round->count;
    double seconds = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < round->count && !pause_watch_saw_stop(&round->pause);
         i += at_once) {
        const LiveArms live = {round, round->arms + i, at_once, setup.run->plan->config, style};
        ok = take_live(&live, &seconds, length, context, err);
    }
    return ok;
}

void round_free(Round *round)
{
    for (size_t i = 0; i < round->count; i++)
        arm_round_free(round->arms[i]);
    free(round->arms);
    mem_give_back(); /* most of a connection's 32 kB of buffers is never written */
}
