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

bool round_evidence_gather(ArmRound *arm, Error *err)
{
    const Target *target = &arm->target;
    const Config *config = arm->setup.config;
    if (arm->state->has_evidence || config->without_evidence)
        return true;
    if (arm->state->lacks_collation)
        facts_set(target->evidence, KIND_UNLIKE, "", FACT_COLLATION, "C");
    if (!evidence_check_count(target, arm->committed, err))
        return false;
    if (!arm->setup.ops->connect_probes(arm, err))
        return err->kind == ERROR_INPUT; /* the script needs a shell */
    evidence_note_state(target);
    const Phase load =
        config_has_rate(config) ? arm_round_scheduled_phase(arm) : (Phase){.kind = PHASE_WARM_UP};
    const bool ok =
        (config->connect ||
         evidence_sample_load(target, load, fmin(config->time, LONGEST_TIME), arm->latency, err)) &&
        (!config->profile || profile_take(target, arm->setup.folder, err)) &&
        evidence_probe(target, err) && warmup_revise_coverage(arm, err);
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
    return ok;
}
