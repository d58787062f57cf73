#include "measure/round_evidence.h"

#include <math.h>

#include "base/interrupt.h"
#include "base/mem.h"
#include "diagnose/evidence.h"
#include "diagnose/explain.h"
#include "diagnose/new_connection.h"
#include "diagnose/profile.h"
#include "measure/warmup.h"
#include "stats/quantile.h"
#include "base/clock.h"

#define LONGEST_TIME 100.0 /* evidence takes a share of --time, but a longer run needs no more */
#define FEWEST_PLANNINGS 4
#define MOST_PLANNINGS 10000

/* Probes need a client of ours that stays connected, which pgbench and -C do not leave. */
static bool connect_stand_ins(ArmRound *arm, Error *err)
{
    arm_round_disconnect(arm);
    arm->target.options.connect_each = false;
    Facts kept = arm->evidence;
    arm->evidence = (Facts){0};
    const bool ok = arm_round_connect(arm, err) && warmup_run(arm, err);
    facts_free(&arm->evidence); /* how warm they got says nothing of the timed part */
    arm->evidence = kept;
    return ok;
}

bool round_evidence_gather(ArmRound *arm, Error *err)
{
    const Target *target = &arm->target;
    const RunState *run = arm->setup.run;
    const Config *config = run->plan->config;
    if (arm->state->has_evidence)
        return true;
    if (!evidence_check_count(target, arm->committed, err))
        return false;
    if (config_uses_pgbench(config) && !config->connect)
        warmup_note_coverage(arm, 0);
    if ((config_uses_pgbench(config) || config->connect) && !connect_stand_ins(arm, err))
        return err->kind == ERROR_INPUT; /* the script needs a shell */
    evidence_note_state(target);
    const Phase load =
        config_has_rate(config) ? arm_round_scheduled_phase(arm) : (Phase){.kind = PHASE_WARM_UP};
    const bool ok =
        (config->connect ||
         evidence_sample_load(target, load, fmin(config->time, LONGEST_TIME), arm->latency, err)) &&
        (!config->profile || profile_take(target, run->folder, err)) && evidence_probe(target, err);
    arm_round_disconnect(arm); /* a running server may have no connection to spare */
    return ok && new_connection_probe(target, fmin(config->time, LONGEST_TIME), err);
}

/* Gives the mean of their planning times, by how often each script is run. */
static bool plan_each_script(const Target *target, double *ms, Error *err)
{
    const Workload *workload = target->arm->workload;
    Probe probe = target_probe(target, target->clients);
    bool ok = true;
    *ms = 0;
    for (probe.script = 0; ok && probe.script < workload->script_count; probe.script++) {
        const double share = workload_share(workload, probe.script);
        double own = 0;
        ok = share == 0 || explain_planning(&probe, &own, err);
        *ms += share * own;
    }
    return ok;
}

bool round_evidence_time_planning(ArmRound *const *arms, size_t count, double seconds,
                                  size_t *culprit, Error *err)
{
    double *times = mem_alloc(count * MOST_PLANNINGS, sizeof *times);
    const int64_t until = clock_now() + clock_from_seconds(seconds * (double)count);
    size_t passes = 0;
    bool ok = true;
    for (; ok && passes < MOST_PLANNINGS && (passes < FEWEST_PLANNINGS || clock_now() < until);
         passes++) {
        /* Every other pass runs backwards, so that no arm always follows the same one. */
        for (size_t turn = 0; ok && turn < count; turn++) {
            *culprit = passes % 2 == 0 ? turn : count - 1 - turn;
            double *time = &times[*culprit * MOST_PLANNINGS + passes];
            ok = interrupt_check(err) && plan_each_script(&arms[*culprit]->target, time, err) &&
                 (*time > 0 || FAIL_HINT(err, ERROR_SQL, "Compare another --metric.",
                                         "the script has no statement that EXPLAIN can plan"));
        }
    }
    for (size_t i = 0; ok && i < count; i++)
        arms[i]->sample.planning_ms =
            quantile_interquartile_mean(&times[i * MOST_PLANNINGS], passes);
    free(times);
    return ok;
}
