#include "measure/round.h"

#include <math.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/parallel.h"
#include "diagnose/evidence.h"
#include "diagnose/profile.h"
#include "measure/pgbench.h"
#include "measure/slices.h"
#include "measure/warmup.h"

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

static bool prepare(const LiveArms *live, double *overhead, Error *err)
{
    parallel_run(live->count, (int32_t)live->count, restore_one, live->arms);
    const int64_t restored = clock_now();
    const bool pgbench = config_uses_pgbench(live->config);
    bool ok = each_arm(live, launch_if_restored, err) && each_arm(live, arm_round_await, err) &&
              (pgbench || each_arm(live, connect_and_warm, err));
    *overhead = TEARDOWN_FACTOR * clock_seconds(clock_now() - restored) / (double)live->count;

    ArmRound *arm = live->arms[0];
    const Phase lead = {.kind = PHASE_WARM_UP, .length = clock_from_seconds(live->style.lead)};
    PhaseTotals totals;
    if (ok && !pgbench && lead.length > 0 && arm->status == STATUS_UNFINISHED)
        ok = arm_round_run(arm, &lead, &totals, &arm->failure) || drop_out(arm, err);
    return ok;
}

static bool take_turns(const LiveArms *live, double seconds, Error *err)
{
    ArmRound **running = mem_alloc(live->count, sizeof(ArmRound *));
    size_t count = 0;
    for (size_t i = 0; i < live->count; i++) {
        if (live->arms[i]->status == STATUS_UNFINISHED)
            running[count++] = live->arms[i];
    }
    const int64_t throttled = cpus_throttled();
    const int64_t began = clock_now();
    size_t culprit = 0;
    bool ok = count == 0 ||
              (config_uses_pgbench(live->config)
                   ? pgbench_measure(running[0], seconds, err)
                   : slices_take(running, count, seconds, live->style.unbroken, &culprit, err));
    live->round->throttled = fmax(live->round->throttled, (double)(cpus_throttled() - throttled) /
                                                              (double)(clock_now() - began + 1));
    if (!ok) {
        live->round->spoiled = count > 1;
        running[culprit]->failure = *err;
        ok = drop_out(running[culprit], err);
    }
    free(running);
    return ok;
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

static bool gather_evidence(ArmRound *arm, Error *err)
{
    const Target *target = &arm->target;
    const RunState *run = arm->setup.run;
    const Config *config = run->plan->config;
    if (arm->state->has_evidence)
        return true;
    if (!evidence_check_count(target, arm->committed, err))
        return false;
    if (config_uses_pgbench(config)) {
        /* pgbench has gone, so clients of our own stand in for it, unless the script needs a shell.
         */
        const bool connected = connect_and_warm(arm, err);
        warmup_note_coverage(arm, 0);
        if (!connected)
            return err->kind == ERROR_INPUT;
    }
    evidence_note_state(target);
    return evidence_sample_load(target, config->time, arm->latency, err) &&
           (!config->profile || profile_take(target, run->folder, err)) &&
           evidence_probe(target, err);
}

/* *seconds is 0 until the round's first arms are ready, which settles it for the rest. */
static bool take_live(const LiveArms *live, double *seconds, RoundLength *length, void *context,
                      Error *err)
{
    const Round *round = live->round;
    double overhead = 0;
    bool ok = prepare(live, &overhead, err);
    *seconds = *seconds > 0 ? *seconds : length(context, overhead);
    ok = ok && each_arm(live, arm_round_open_sample, err) && take_turns(live, *seconds, err);
    if (ok && !round->spoiled && !pause_watch_saw_stop(&round->pause)) {
        ok = each_arm(live, arm_round_close_sample, err) && each_arm(live, gather_evidence, err);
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
    const size_t together = style.unbroken ? 1 : round->count;
    double seconds = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < round->count && !pause_watch_saw_stop(&round->pause);
         i += together) {
        const LiveArms live = {round, round->arms + i, together, setup.run->plan->config, style};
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
