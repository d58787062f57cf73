#include "analysis/warnings.h"

#include <math.h>

#include "base/mem.h"
#include "stats/drift.h"

/* Below these, one transaction more or less moves the tps by 1%, or a client's by 10%. */
#define FEWEST_TRANSACTIONS 100
#define FEWEST_PER_CLIENT 10
#define NOTABLE_FAILURES 0.01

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
    [WARNING_FAILED_TRANSACTIONS] =
        {"failed-transactions",
         "transactions deadlocked or could not be serialized, and tps counts only the others"},
    [WARNING_PAUSED] = {"paused", "the machine kept pausing during timing, so there is no verdict"},
    [WARNING_ANSWERS] = {"answers-differ", "the answers differ from the baseline's"},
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
    const char *said = facts_get(manifest, "build", build, name);
    return said != NULL && str_equal(said, value);
}

Warnings warnings_of_build(const Facts *manifest, const char *build)
{
    Warnings warnings = {0};
    warnings.has[WARNING_ASSERTIONS] = build_says(manifest, build, "assertions", "on");
    warnings.has[WARNING_UNOPTIMISED] = build_says(manifest, build, "optimised", "no");
    return warnings;
}

static bool drifts(const Result *result)
{
    Halves *rounds = mem_alloc(result->sample_count + 1, sizeof *rounds);
    for (size_t i = 0; i < result->sample_count; i++) {
        const Sample *sample = &result->samples[i];
        Tally points[SAMPLE_TRACE_POINTS] = {0};
        for (int32_t at = 0; at < sample->trace_count; at++)
            points[at] = (Tally){(double)sample->trace[at].transactions,
                                 (double)sample->trace[at].microseconds / 1e6};
        rounds[i] = drift_halves(points, (size_t)sample->trace_count);
    }
    const Estimate drift = drift_estimate(rounds, result->sample_count);
    free(rounds);
    return drift_is_evident(&drift);
}

Warnings warnings_of(const Figures *figures, const Cell *cell, const Facts *manifest,
                     const char *build)
{
    if (!figures->ok)
        return (Warnings){0};
    const Result *result = figures->result;
    Warnings warnings = warnings_of_build(manifest, build);
    for (size_t i = 0; i < result->sample_count; i++) {
        warnings.has[WARNING_CHECKPOINT] |= result->samples[i].checkpoints > 0;
        warnings.has[WARNING_AUTOVACUUM] |= result->samples[i].autovacuums > 0;
    }
    const double fewest = fmax(FEWEST_TRANSACTIONS, FEWEST_PER_CLIENT * (double)cell->clients);

    warnings.has[WARNING_DRIVER] = figures->of[FIGURE_DRIVER_BUSIEST] >= WARNING_SATURATION;
    warnings.has[WARNING_DRIVER_SHARE] =
        !warnings.has[WARNING_DRIVER] && figures->of[FIGURE_DRIVER_SHARE] > WARNING_DRIVER_MAJORITY;
    warnings.has[WARNING_FEW_TRANSACTIONS] = figures->of[FIGURE_TRANSACTIONS] < fewest;
    warnings.has[WARNING_ONE_ROUND] = result->sample_count == 1;
    warnings.has[WARNING_DRIFT] = drifts(result);
    warnings.has[WARNING_COLD] = figures->of[FIGURE_WARMED] < 1;
    warnings.has[WARNING_FAILED_TRANSACTIONS] =
        figures->of[FIGURE_FAILED_SHARE] >= NOTABLE_FAILURES;
    warnings.has[WARNING_PAUSED] = facts_get(&result->evidence, "rounds", "", "paused") != NULL;
    warnings.has[WARNING_ANSWERS] =
        facts_get(&result->evidence, "answers", "", "statement") != NULL;
    return warnings;
}
