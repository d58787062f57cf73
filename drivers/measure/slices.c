#include "measure/slices.h"

#include <math.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "plan/schedule.h"

#define SHORTEST_TRACE_POINT 0.04
/* Draining a slice should be a small part of it. Beyond this many seconds, it is not by chance. */
#define NOTABLE_DRAINING 0.4

typedef struct {
    const Config *config;
    ArmRound *const *arms;
    size_t count;
    Slicing *slicings;
    double *planned; /* for each arm, the seconds that its slices so far should have taken */
    Rng rng;
    size_t *culprit;
} SlicePlan;

/*
 * A slice lasts until its last transaction ends. Where a few transactions are far slower than the
 * warm-up saw, most of the time goes on waiting for them, and so slices must be longer. Gives
 * whether that has just been found.
 */
static bool finds_slow_transactions(SlicePlan *plan, size_t index, const PhaseTotals *totals)
{
    const double draining = plan->arms[index]->sample.loaded_seconds - plan->planned[index];
    const double latency = clock_seconds(totals->longest) / 2;
    Slicing *slicing = &plan->slicings[index];
    if (draining < fmax(NOTABLE_DRAINING, plan->planned[index]) || latency < 2 * slicing->latency)
        return false;
    slicing->latency = latency;
    return true;
}

/* Runs the pairs of passes from `first` up to `end`. *outdated tells that the slices no longer
 * suit. */
static bool take_pairs(SlicePlan *plan, int32_t first, int32_t end, bool *outdated, Error *err)
{
    size_t *turns = mem_alloc(2 * (size_t)(end - first) * plan->count, sizeof *turns);
    size_t turn_count = 0;
    for (int32_t pair = first; pair < end; pair++)
        turn_count +=
            schedule_pair(&plan->rng, plan->slicings, plan->count, pair, turns + turn_count);
    int32_t *slices = mem_alloc(plan->count, sizeof *slices);
    for (size_t i = 0; i < turn_count; i++)
        slices[turns[i]]++;
    ArmLoad *loads = mem_alloc(plan->count, sizeof *loads);
    for (size_t i = 0; i < plan->count; i++) {
        const Slicing *slicing = &plan->slicings[i];
        loads[i] = (ArmLoad){.clients = plan->arms[i]->target.clients,
                             .phase = {.kind = PHASE_SLICE,
                                       .lead = slicing->lead,
                                       .length = slicing->length,
                                       .traced = slicing->count == 1},
                             .monitor = plan->arms[i]->target.monitor};
    }

    PauseWatch *pause = plan->arms[0]->setup.pause;
    pause_watch_begin_timing(pause, clock_now());
    bool ok = client_sets_take_turns(loads, plan->count, turns, turn_count, plan->culprit, err);
    int64_t longest = ok ? 0 : INT64_MAX / 2;
    double latency = 0;
    for (size_t i = 0; i < plan->count; i++) {
        longest = number_max(longest, loads[i].totals.longest);
        latency = fmax(latency, plan->arms[i]->latency);
    }
    pause_watch_end_timing(pause, clock_now(), longest, clock_from_seconds(latency));

    for (size_t i = 0; ok && i < plan->count; i++) {
        if (slices[i] == 0)
            continue;
        arm_round_add_slices(plan->arms[i], &loads[i], slices[i]);
        plan->planned[i] += slices[i] * clock_seconds(loads[i].phase.lead + loads[i].phase.length);
        *outdated = finds_slow_transactions(plan, i, &loads[i].totals) || *outdated;
        *plan->culprit = i;
        ok = interrupt_check(err) && memory_limit_check(&plan->arms[i]->memory, err);
    }
    return ok;
}

/* Gives how much of the time is left, which is none unless the slices must be cut again. */
static bool take_planned(SlicePlan *plan, double *seconds, Error *err)
{
    const PauseWatch *pause = plan->arms[0]->setup.pause;
    const bool chosen = !isnan(plan->config->slice_ms);
    /* Each point of the trace is a whole number of mirrored pairs. */
    const int64_t pairs = schedule_pair_count(plan->slicings, plan->count);
    const int64_t points = number_min(number_min(pairs, SAMPLE_TRACE_POINTS),
                                      (int64_t)ceil(*seconds / SHORTEST_TRACE_POINT));
    bool outdated = false;
    int64_t end = 0;
    for (int64_t point = 1; point <= points && (chosen || !outdated); point++) {
        const int64_t first = end;
        end = pairs * point / points;
        if (!take_pairs(plan, (int32_t)first, (int32_t)end, &outdated, err))
            return false;
        if (pause_watch_saw_stop(pause)) { /* the round will be taken again */
            *seconds = 0;
            return true;
        }
    }
    *seconds *= (double)(pairs - end) / (double)pairs;
    return true;
}

static bool take_slices(ArmRound *const *arms, size_t count, double seconds, bool unbroken,
                        size_t *culprit, Error *err)
{
    const RoundSetup *setup = &arms[0]->setup;
    SlicePlan plan = {
        .config = setup->config, .arms = arms, .count = count, .rng = rng_seeded(setup->seed)};
    plan.culprit = culprit;
    plan.slicings = mem_alloc(count, sizeof *plan.slicings);
    plan.planned = mem_alloc(count, sizeof *plan.planned);
    for (size_t i = 0; i < count; i++)
        plan.slicings[i] = (Slicing){.latency = arms[i]->latency,
                                     .clients = arms[i]->state->cell->clients,
                                     .threads = arms[i]->sample.threads};
    bool ok = true;
    while (ok && seconds > 0) {
        schedule_slices(plan.config, unbroken, seconds, plan.slicings, count);
        ok = take_planned(&plan, &seconds, err);
    }
    return ok;
}

static bool take_short(ArmRound *const *arms, size_t count, double seconds, size_t *culprit,
                       Error *err)
{
    return take_slices(arms, count, seconds, false, culprit, err);
}

static bool take_unbroken(ArmRound *const *arms, size_t count, double seconds, size_t *culprit,
                          Error *err)
{
    return take_slices(arms, count, seconds, true, culprit, err);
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
        (double)sample->transactions / client_set_rate(arm->target.clients) / sample->seconds;
    sample->seconds *= factor;
    for (TracePoint *point = sample->trace; point < sample->trace + sample->trace_count; point++)
        point->microseconds = llround((double)point->microseconds * factor);
}

static bool close_sample(ArmRound *arm, Error *err)
{
    if (program_tells_clients_apart(arm->target.program))
        rate_clients_apart(arm);
    return turn_close_sample(arm, err);
}

const TurnOps slices_ops = {
    .sharing = &turn_servers_together,
    .alone = &slices_unbroken_ops,
    .warm_up = turn_warm_up,
    .run_untimed = turn_run_untimed,
    .take = take_short,
    .close_sample = close_sample,
    .connect_probes = turn_connect_probes,
};

const TurnOps slices_unbroken_ops = {
    .sharing = &turn_servers_alone,
    .alone = &slices_unbroken_ops,
    .warm_up = turn_warm_up,
    .run_untimed = turn_run_untimed,
    .take = take_unbroken,
    .close_sample = close_sample,
    .connect_probes = turn_connect_probes,
};
