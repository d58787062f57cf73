#include "measure/losers.h"

#include <math.h>

#include "analysis/pairing.h"
#include "analysis/warnings.h"
#include "base/progress.h"
#include "stats/verdict.h"
#include "store/entries.h"

#define FEWEST_DESIGNS 4 /* among which dropping some saves enough */
#define CHEAP_ROUNDS                                                                               \
    8 /* where so many are planned, one more before the first look costs little                    \
       */
#define CLEAR_LOSS 0.8

static bool is_measured(const ArmState *arm)
{
    return arm_state_is_running(arm) && arm->result.sample_count > 0;
}

/* Above 1 where `arm` is the better. */
static Estimate gain_of(const Result *baseline, const Result *arm, Metric metric)
{
    Estimate gain = pairing_ratio(baseline, arm, metric);
    gain.value = metric_is_a_cost(metric) ? 1 / gain.value : gain.value;
    return gain;
}

static bool is_surely_below_one(const Estimate *gain)
{
    return estimate_interval(gain, VERDICT_ALPHA, SAMPLING_FIXED).high < 1;
}

static bool has_clearly_lost(const Result *leader, const Result *arm, Metric metric)
{
    const Estimate gain = gain_of(leader, arm, metric);
    bool always = true;
    for (size_t i = 0; i < arm->sample_count; i++) {
        const Result round = {.samples = &arm->samples[i], .sample_count = 1};
        always = always && gain_of(leader, &round, metric).value < CLEAR_LOSS;
    }
    return always || (gain.value < 1 - VERDICT_DEFAULT_MARGIN && is_surely_below_one(&gain));
}

static double failed_share(const Result *result)
{
    const Sample sum = samples_sum(result->samples, result->sample_count);
    const double failed = (double)(sum.errors + sum.deadlocks + sum.serialization_failures);
    return failed / ((double)sum.transactions + failed);
}

/* A design whose statements fail may look quick, since only the others are counted. */
static bool fails_more(const ArmState *arm, const ArmState *other)
{
    return failed_share(&arm->result) >= failed_share(&other->result) + WARNING_FAILED_SHARE;
}

/* Among its rivals, or with `designs` only those that are neither plain nor as they were. */
static const ArmState *leader_of(ArmState *const *arms, size_t count, const ArmState *arm,
                                 bool designs, Metric metric)
{
    const ArmState *leader = arm;
    for (size_t i = 0; i < count; i++) {
        if (is_measured(arms[i]) && cells_are_rivals(arms[i]->cell, arm->cell) &&
            !fails_more(arms[i], arm) && !(designs && design_presence(arms[i]->cell) > 0) &&
            gain_of(&leader->result, &arms[i]->result, metric).value > 1)
            leader = arms[i];
    }
    return leader;
}

/* Whoever gives the rounds, a precision or a gate wants each design's own figure. */
static bool may_drop(const Plan *plan, int32_t done, int32_t planned)
{
    const Config *config = plan->config;
    size_t designs = 0;
    for (size_t i = 0; i < plan->matrix.designs.count; i++)
        designs += plan->matrix.designs.items[i].parts > 0;
    return plan_chooses_design(plan) && designs >= FEWEST_DESIGNS && config->rounds == 0 &&
           isnan(config->precision) && isnan(config->fail_if_slower) && done < planned &&
           done >= (planned >= CHEAP_ROUNDS ? 3 : 2);
}

bool losers_drop(const RunState *run, ArmState *const *arms, size_t count, int32_t done,
                 int32_t planned, Error *err)
{
    const Metric metric = config_metric(run->plan->config);
    for (size_t i = 0; i < count && may_drop(run->plan, done, planned); i++) {
        ArmState *arm = arms[i];
        /* The first is the baseline, whatever it is. */
        const bool first = i == 0 || !cells_are_rivals(arms[0]->cell, arm->cell);
        if (first || !is_measured(arm) || design_presence(arm->cell) > 0 ||
            leader_of(arms, count, arm, true, metric) == arm ||
            !has_clearly_lost(&leader_of(arms, count, arm, false, metric)->result, &arm->result,
                              metric))
            continue;
        arm->dropped = true;
        progress_step("dropping %s, which has clearly lost", cell_describe(arm->cell));
        Facts evidence = {0};
        facts_set(&evidence, KIND_CHOICE, "", FACT_DROPPED, number_int(done).text);
        if (!arm_state_save_evidence(arm, run, &evidence, err))
            return false;
    }
    return true;
}

/* It shares its rounds with the baseline, which is the first of its rivals, and maybe no other. */
size_t losers_best_rival(const Config *config, const ArmState *states, size_t count, size_t present)
{
    const Metric metric = config_metric(config);
    const ArmState *own = &states[present];
    const ArmState *baseline = NULL;
    size_t best = count;
    double best_gain = 0;
    if (design_presence(own->cell) == 0 || !is_measured(own))
        return count;
    for (const ArmState *arm = states; arm < states + count; arm++) {
        if (!cells_are_rivals(arm->cell, own->cell) || !is_measured(arm))
            continue;
        baseline = baseline != NULL ? baseline : arm;
        if (design_presence(arm->cell) > design_presence(own->cell))
            return count;
        if (arm == own || arm->differs || fails_more(arm, own))
            continue;
        const double gain = arm->chosen_after > 0
                                ? INFINITY
                                : gain_of(&baseline->result, &arm->result, metric).value;
        best = gain > best_gain ? (size_t)(arm - states) : best;
        best_gain = fmax(gain, best_gain);
    }
    if (best == count || isinf(best_gain))
        return best;
    const Estimate gain = gain_of(&own->result, &states[best].result, metric);
    return is_surely_below_one(&gain) ? count : best;
}
