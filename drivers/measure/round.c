#include "measure/round.h"

#include <math.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/parallel.h"
#include "measure/action_check.h"
#include "measure/round_evidence.h"
#include "measure/work_check.h"

/* A first round copies whole tables and later ones little, so stopping and restoring are guessed.
 */
#define TEARDOWN_FACTOR 1.25

/* Arms whose servers are up together: all of the round's, or one. */
typedef struct {
    Round *round;
    ArmRound **arms;
    size_t count;
    const RoundSetup *setup;
} LiveArms;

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
    Error told = *failure;
    if (error_lack_of_space(&told) == NULL)
        error_detail(&told, "%s", arm->log);
    const LackOfSpace *lack = error_lack_of_space(&told);
    if (lack == NULL)
        return true;
    error_set(err, ERROR_SYSTEM, "%s", lack->message);
    error_detail(err, "%s\n%s", told.message, told.detail);
    return false;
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

static bool prepare(const LiveArms *live, double *overhead, Error *err)
{
    parallel_run(live->count, (int32_t)live->count, restore_one, live->arms);
    const int64_t restored = clock_now();
    const RoundSetup *setup = live->setup;
    bool ok = each_arm(live, launch_if_restored, err) && each_arm(live, arm_round_await, err) &&
              each_arm(live, setup->ops->warm_up, err);
    int64_t spent = clock_now() - restored;
    for (size_t i = 0; i < live->count; i++)
        spent -= live->arms[i]->once_only;
    *overhead = TEARDOWN_FACTOR * clock_seconds(spent) / (double)live->count;

    ArmRound *arm = live->arms[0];
    if (ok && setup->lead > 0 && arm->status == STATUS_UNFINISHED)
        ok = setup->ops->run_untimed(arm, setup->lead, &arm->failure) || drop_out(arm, err);
    return ok;
}

static LiveArms still_running(const LiveArms *live)
{
    LiveArms running = *live;
    running.arms = mem_alloc(live->count, sizeof(ArmRound *));
    running.count = 0;
    for (size_t i = 0; i < live->count; i++) {
        if (live->arms[i]->status == STATUS_UNFINISHED)
            running.arms[running.count++] = live->arms[i];
    }
    return running;
}

/* An arm that fails in a joint step may have disturbed the others. */
static bool together(const LiveArms *running, JointStep *step, double seconds, Error *err)
{
    size_t culprit = 0;
    if (running->count == 0 || step(running->arms, running->count, seconds, &culprit, err))
        return true;
    running->round->spoiled = running->count > 1;
    running->arms[culprit]->failure = *err;
    return drop_out(running->arms[culprit], err);
}

static bool take_turns(const LiveArms *live, double seconds, Error *err)
{
    const LiveArms running = still_running(live);
    if (running.count == 0)
        return true;
    const int64_t throttled = cpus_throttled();
    const int64_t began = clock_now();
    const bool ok = together(&running, live->setup->ops->take, seconds, err);
    live->round->throttled = fmax(live->round->throttled, (double)(cpus_throttled() - throttled) /
                                                              (double)(clock_now() - began + 1));
    return ok;
}

static bool time_planning(const LiveArms *live, double seconds, Error *err)
{
    const LiveArms running = still_running(live);
    return config_metric(live->setup->config) != METRIC_PLANNING ||
           together(&running, round_evidence_time_planning, seconds, err);
}

/* A running server has one WAL for all of its databases, so the evidence measures each arm's. */
static void forget_shared_wal(const LiveArms *live)
{
    for (size_t i = 0; i < live->count; i++) {
        if (live->arms[i]->sharers > 1)
            live->arms[i]->sample.wal_bytes = NAN;
    }
}

static void count_sharers(const LiveArms *live)
{
    for (size_t i = 0; i < live->count * live->count; i++) {
        ArmRound *arm = live->arms[i / live->count];
        const ArmRound *other = live->arms[i % live->count];
        arm->sharers += arm != other && installations_share_a_server(arm->state->installation,
                                                                     other->state->installation);
    }
}

/* *seconds is 0 until the round's first arms are ready, which settles it for the rest. */
static bool take_live(const LiveArms *live, double *seconds, RoundLength *length, void *context,
                      Error *err)
{
    const Round *round = live->round;
    double overhead = 0;
    count_sharers(live);
    bool ok = prepare(live, &overhead, err);
    double longest = INFINITY;
    for (size_t i = 0; i < live->count; i++)
        longest = fmin(longest, live->arms[i]->longest_turn);
    *seconds = *seconds > 0 ? *seconds : length(context, overhead, longest);
    ok = ok && each_arm(live, arm_round_open_sample, err) && take_turns(live, *seconds, err);
    if (ok && !round->spoiled && !pause_watch_saw_stop(&round->pause)) {
        ok = each_arm(live, live->setup->ops->close_sample, err) &&
             each_arm(live, work_check_round, err) && each_arm(live, action_check_round, err) &&
             time_planning(live, *seconds, err) &&
             (round->spoiled || each_arm(live, round_evidence_gather, err));
        forget_shared_wal(live);
    }
    parallel_run(live->count, (int32_t)live->count, stop_one, live->arms);
    return ok;
}

bool round_take(Round *round, RoundSetup setup, ArmState *const *states, size_t count,
                RoundLength *length, void *context, Error *err)
{
    *round = (Round){.arms = mem_alloc(count, sizeof(ArmRound *)), .pause = pause_watch_new()};
    setup.pause = &round->pause;
    /* Who goes first rotates, for whatever a place in the queue may be worth. */
    for (size_t i = 0; i < count; i++) {
        const ArmState *state = states[(i + (size_t)setup.number - 1) % count];
        if (arm_state_is_running(state))
            round->arms[round->count++] = arm_round_new(&setup, state);
    }
    const size_t most = setup.ops->sharing->most_servers;
    const size_t at_once = round->count < most ? round->count : most;
    double seconds = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < round->count && !pause_watch_saw_stop(&round->pause);
         i += at_once) {
        const LiveArms live = {round, round->arms + i, at_once, &setup};
        ok = take_live(&live, &seconds, length, context, err);
    }
    return ok;
}

void round_stop(Round *round)
{
    for (size_t i = 0; i < round->count; i++)
        arm_round_stop(round->arms[i]);
}
