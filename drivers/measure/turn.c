#include "measure/turn.h"

#include "base/clock.h"
#include "measure/hit_rate.h"
#include "measure/warmup.h"
#include "plan/schedule.h"

static int32_t count_rounds_together(const Config *config, double overhead)
{
    return schedule_rounds(config, false, overhead);
}

static int32_t count_rounds_alone(const Config *config, double overhead)
{
    return schedule_rounds(config, true, overhead);
}

/* All that a lone server does falls in its own turn. */
static const char *object_to_nothing(const Background *arms, size_t count)
{
    (void)arms;
    (void)count;
    return NULL;
}

const TurnSharing turn_servers_together = {.most_servers = SIZE_MAX,
                                           .count_rounds = count_rounds_together,
                                           .object_to = background_reason,
                                           .negligible_lead = 0};

const TurnSharing turn_servers_alone = {.most_servers = 1,
                                        .count_rounds = count_rounds_alone,
                                        .object_to = object_to_nothing,
                                        .negligible_lead = 0.02};

bool turn_take_each(TimedStep *step, ArmRound *const *arms, size_t count, double seconds,
                    size_t *culprit, Error *err)
{
    for (*culprit = 0; *culprit < count; ++*culprit) {
        if (!step(arms[*culprit], seconds, err))
            return false;
    }
    return true;
}

bool turn_warm_up(ArmRound *arm, Error *err)
{
    return arm_round_connect(arm, err) && warmup_run(arm, err) && hit_rate_settle(arm, err);
}

bool turn_run_lead(ArmRound *arm, int64_t length, PhaseTotals *totals, Error *err)
{
    Phase phase = arm_round_scheduled_phase(arm);
    phase.kind = PHASE_WARM_UP;
    phase.length = length;
    return arm_round_run(arm, &phase, totals, err);
}

bool turn_run_untimed(ArmRound *arm, double seconds, Error *err)
{
    return turn_run_lead(arm, clock_from_seconds(seconds), &(PhaseTotals){0}, err);
}

bool turn_close_sample(ArmRound *arm, Error *err)
{
    client_set_add_latencies(arm->target.clients, &arm->latencies.transaction,
                             arm->latencies.statements);
    return arm_round_close_sample(arm, err);
}

bool turn_connect_probes(ArmRound *arm, Error *err)
{
    return !arm->target.options.connect_each || turn_connect_stand_ins(arm, err);
}

bool turn_connect_stand_ins(ArmRound *arm, Error *err)
{
    arm_round_disconnect(arm);
    arm->target.options.connect_each = false;
    const Facts kept = arm->evidence;
    double *const missed = arm->missed;
    arm->evidence = (Facts){0};
    const bool ok = turn_warm_up(arm, err);
    arm->evidence = kept; /* how warm they got says nothing of the timed part */
    arm->missed = missed;
    return ok;
}
