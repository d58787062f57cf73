#include "analysis/warnings.h"

#include <math.h>

#include "analysis/action_figures.h"
#include "analysis/network.h"
#include "analysis/work.h"
#include "base/mem.h"
#include "stats/drift.h"
#include "store/manifest_read.h"

/* Below these, one transaction more or less moves the tps by 1%, or a client's by 10%. */
#define FEWEST_TRANSACTIONS 100
#define FEWEST_PER_CLIENT 10
#define RATE_SHORTFALL 0.05
/* A tenth of the transactions that lie above p99. */
#define NOTABLE_SKIPPED_SHARE 0.001

static const struct {
    const char *name;
    const char *clause;
} wording[WARNING_COUNT] = {
    [WARNING_DRIVER] = {"driver-saturated", "a driver thread was near saturation"},
    [WARNING_DRIVER_SHARE] = {"driver-saturated", "the driver used more CPU than the server"},
    [WARNING_CHECKPOINT] = {"checkpoint", "a checkpoint began during timing"},
    [WARNING_AUTOVACUUM] = {"autovacuum", "autovacuum ran during timing"},
    [WARNING_FEW_TRANSACTIONS] = {"few-transactions", "too few transactions were timed"},
    [WARNING_ONE_ROUND] = {"one-round", "a single round gives no interval"},
    [WARNING_DRIFT] = {"drift", "throughput was still drifting within the rounds"},
    [WARNING_COLD] = {"cold", "the warm-up ended before it reached every partition"},
    [WARNING_FAILED_TRANSACTIONS] = {"failed-transactions",
                                     "transactions deadlocked, could not be serialized or met an "
                                     "error, and tps counts only the others"},
    [WARNING_PAUSED] = {"paused", "the machine kept pausing during timing, so there is no verdict"},
    [WARNING_ANSWERS] = {"answers-differ", "the answers differ from the baseline's"},
    [WARNING_DESIGN_ANSWERS] = {"answers-differ", "the answers differ from the baseline's"},
    [WARNING_ACTION_ROWS] = {"action-rows-differ", "an action left the wrong number of rows"},
    [WARNING_NO_WORK] = {"no-work", "a statement touched no rows, or stopped touching them"},
    [WARNING_POLICY] = {"policy-bypassed",
                        "the clients bypassed row-level security, so there is no "
                        "verdict. Name your application's role with --role"},
    [WARNING_COLLATION] =
        {"no-collation",
         "the server has no linguistic collation for the dump, so there is no verdict. "
         "Install the locale en_US.UTF-8, or give --locale C if yours is C"},
    [WARNING_RATE] = {"rate-not-held",
                      "the rate was not held, so transactions fell behind their schedule"},
    [WARNING_SKIPPED_TRANSACTIONS] =
        {"skipped-transactions",
         "latency leaves out the transactions that were already past --latency-limit"},
    [WARNING_ACTION_GAVE_UP] = {"action-gave-up", "an action or its --alongside session gave up on "
                                                  "a lock or deadlocked, and did not do its work"},
    [WARNING_SHORT_ROUND] = {"short-round",
                             "a round was too short to hold a whole checkpoint cycle"},
    [WARNING_NETWORK] = {"network", "a figure that is much the network's gets no verdict, nor does "
                                    "a server time that is lost in the round trip's noise"},
    [WARNING_ASSERTIONS] = {"assertions", "was built with assertions"},
    [WARNING_UNOPTIMISED] = {"unoptimised", "was built without optimisation"},
};

const char *warning_name(Warning warning)
{
    return wording[warning].name;
}

const char *warning_clause(Warning warning)
{
    return wording[warning].clause;
}

static bool build_says(const Facts *manifest, const char *build, const char *name,
                       const char *value)
{
    const char *said = facts_get(manifest, KIND_BUILD, build, name);
    return said != NULL && str_equal(said, value);
}

Warnings warnings_of_build(const Facts *manifest, const char *build)
{
    Warnings warnings = {0};
    warnings.has[WARNING_ASSERTIONS] = build_says(manifest, build, FACT_ASSERTIONS, "on");
    warnings.has[WARNING_UNOPTIMISED] = build_says(manifest, build, FACT_OPTIMISED, "no");
    return warnings;
}

static Halves halves_of(const Sample *sample)
{
    Tally points[SAMPLE_TRACE_POINTS] = {0};
    for (int32_t at = 0; at < sample->trace_count; at++)
        points[at] = (Tally){(double)sample->trace[at].transactions,
                             (double)sample->trace[at].microseconds / 1e6};
    return drift_halves(points, (size_t)sample->trace_count);
}

static bool drifts(const Result *result)
{
    Halves *rounds = mem_alloc(result->sample_count + 1, sizeof *rounds);
    for (size_t i = 0; i < result->sample_count; i++)
        rounds[i] = halves_of(&result->samples[i]);
    const Estimate drift = drift_estimate(rounds, result->sample_count);
    return drift_is_evident(&drift);
}

/* The arm's transactions, over those that the baseline would have done in its time. */
static Tally relative_to(Tally baseline, Tally own)
{
    return (Tally){own.transactions, own.seconds * baseline.transactions / baseline.seconds};
}

bool warnings_drift_can_turn(const Result *baseline, const Result *arm, double ratio)
{
    Halves *rounds = mem_alloc(arm->sample_count + 1, sizeof *rounds);
    for (size_t i = 0, at = 0; i < arm->sample_count; i++) {
        while (at < baseline->sample_count && baseline->samples[at].round < arm->samples[i].round)
            at++;
        if (at == baseline->sample_count || baseline->samples[at].round != arm->samples[i].round)
            continue;
        const Halves own = halves_of(&arm->samples[i]);
        const Halves other = halves_of(&baseline->samples[at]);
        rounds[i] =
            (Halves){relative_to(other.early, own.early), relative_to(other.late, own.late)};
    }
    const Estimate drift = drift_estimate(rounds, arm->sample_count);
    /* It may go on as long again. */
    return drift_is_evident(&drift) && 2 * fabs(log(drift.value)) >= fabs(log(ratio));
}

static bool holds_rate(const Figures *figures, double rate)
{
    const double *of = figures->of;
    const double due = rate * of[FIGURE_SECONDS];
    const double run = of[FIGURE_TRANSACTIONS] / (1 - of[FIGURE_FAILED_SHARE]);
    /* A Poisson count is off by its square root. */
    return of[FIGURE_UNSTARTED] == 0 && due - run <= fmax(RATE_SHORTFALL * due, 4 * sqrt(due));
}

Warnings warnings_of(const Figures *figures, const Cell *cell, const Facts *manifest,
                     const char *build)
{
    if (!figures->ok)
        return (Warnings){0};
    const Result *result = figures->result;
    Warnings warnings = warnings_of_build(manifest, build);
    /* Steady state is meant to have both. A cycle runs from one checkpoint's start to the next. */
    const bool steady = facts_get(manifest, KIND_RUN, "", FACT_STEADY) != NULL;
    for (size_t i = 0; i < result->sample_count; i++) {
        warnings.has[WARNING_CHECKPOINT] |= !steady && result->samples[i].checkpoints > 0;
        warnings.has[WARNING_AUTOVACUUM] |= !steady && result->samples[i].autovacuums > 0;
        warnings.has[WARNING_SHORT_ROUND] |= steady && result->samples[i].checkpoints < 2;
    }
    const double rate = manifest_planned_rate(manifest, cell->workload, build);
    warnings.has[WARNING_RATE] = rate > 0 && !holds_rate(figures, rate);
    warnings.has[WARNING_SKIPPED_TRANSACTIONS] =
        figures->of[FIGURE_SKIPPED_SHARE] >= NOTABLE_SKIPPED_SHARE;
    warnings.has[WARNING_ACTION_GAVE_UP] = action_figures_of(figures).gave_up > 0;
    const double fewest = fmax(FEWEST_TRANSACTIONS, FEWEST_PER_CLIENT * (double)cell->clients);

    warnings.has[WARNING_DRIVER] = figures->of[FIGURE_DRIVER_BUSIEST] >= WARNING_SATURATION;
    warnings.has[WARNING_DRIVER_SHARE] = rate == 0 && !warnings.has[WARNING_DRIVER] &&
                                         figures->of[FIGURE_DRIVER_SHARE] > WARNING_DRIVER_MAJORITY;
    warnings.has[WARNING_FEW_TRANSACTIONS] = figures->of[FIGURE_TRANSACTIONS] < fewest;
    warnings.has[WARNING_ONE_ROUND] = result->sample_count == 1;
    warnings.has[WARNING_NETWORK] = network_dilutes(figures, METRIC_TPS);
    warnings.has[WARNING_DRIFT] = drifts(result);
    warnings.has[WARNING_COLD] = figures->of[FIGURE_WARMED] < 1;
    warnings.has[WARNING_FAILED_TRANSACTIONS] =
        figures->of[FIGURE_FAILED_SHARE] >= WARNING_FAILED_SHARE;
    warnings.has[WARNING_POLICY] =
        facts_get(&result->evidence, KIND_UNLIKE, "", FACT_POLICY) != NULL;
    warnings.has[WARNING_COLLATION] =
        facts_get(&result->evidence, KIND_UNLIKE, "", FACT_COLLATION) != NULL;
    warnings.has[WARNING_PAUSED] =
        facts_get(&result->evidence, KIND_ROUNDS, "", FACT_PAUSED) != NULL;
    warnings.has[WARNING_ANSWERS] = work_answers_differ(result, AXIS_BUILD);
    warnings.has[WARNING_DESIGN_ANSWERS] =
        !warnings.has[WARNING_ANSWERS] && work_answers_differ(result, AXIS_NONE);
    warnings.has[WARNING_ACTION_ROWS] = work_wrong_rows(result).table != NULL;
    warnings.has[WARNING_NO_WORK] = work_idle_round(result) != NULL;
    return warnings;
}
