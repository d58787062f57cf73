#include "analysis/doubts.h"

#include <math.h>

#include "base/mem.h"
#include "stats/drift.h"

/* Below these, one transaction more or less moves the tps by 1%, or a client's by 10%. */
#define FEWEST_TRANSACTIONS 100
#define FEWEST_PER_CLIENT 10

static const struct {
    const char *name;
    const char *clause;
} wording[DOUBT_COUNT] = {
    [DOUBT_DRIVER] = {"driver-saturated", "a driver thread was near saturation"},
    [DOUBT_DRIVER_SHARE] = {"driver-saturated", "the driver used more CPU than the server"},
    [DOUBT_CHECKPOINT] = {"checkpoint", "a checkpoint began during timing"},
    [DOUBT_AUTOVACUUM] = {"autovacuum", "autovacuum ran during timing"},
    [DOUBT_FEW_TRANSACTIONS] = {"few-transactions", "too few transactions were timed"},
    [DOUBT_ONE_ROUND] = {"one-round", "a single round gives no interval"},
    [DOUBT_DRIFT] = {"drift", "throughput was still drifting within the rounds"},
    [DOUBT_COLD] = {"cold", "the warm-up ended before it reached every partition"},
    [DOUBT_ROWS] = {"row-count", "the server does not hold the rows that were counted"},
    [DOUBT_ASSERTIONS] = {"assertions", "was built with assertions"},
    [DOUBT_UNOPTIMISED] = {"unoptimised", "was built without optimisation"},
};

const char *doubt_name(Doubt doubt)
{
    return wording[doubt].name;
}

const char *doubt_clause(Doubt doubt)
{
    return wording[doubt].clause;
}

static bool build_says(const Facts *manifest, const char *build, const char *name,
                       const char *value)
{
    const char *said = facts_get(manifest, "build", build, name);
    return said != NULL && str_equal(said, value);
}

Doubts doubts_of_build(const Facts *manifest, const char *build)
{
    Doubts doubts = {0};
    doubts.has[DOUBT_ASSERTIONS] = build_says(manifest, build, "assertions", "on");
    doubts.has[DOUBT_UNOPTIMISED] = build_says(manifest, build, "optimised", "no");
    return doubts;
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

Doubts doubts_of(const Figures *figures, const Cell *cell, const Facts *manifest, const char *build)
{
    if (!figures->ok)
        return (Doubts){0};
    const Result *result = figures->result;
    Doubts doubts = doubts_of_build(manifest, build);
    for (size_t i = 0; i < result->sample_count; i++) {
        doubts.has[DOUBT_CHECKPOINT] |= result->samples[i].checkpoints > 0;
        doubts.has[DOUBT_AUTOVACUUM] |= result->samples[i].autovacuums > 0;
    }
    const double fewest = fmax(FEWEST_TRANSACTIONS, FEWEST_PER_CLIENT * (double)cell->clients);
    const double unexplained_rows = facts_number(&result->evidence, "rows", "", "counted") -
                                    facts_number(&result->evidence, "rows", "", "held");
    doubts.has[DOUBT_DRIVER] = figures->of[FIGURE_DRIVER_BUSIEST] >= DOUBT_SATURATION;
    doubts.has[DOUBT_DRIVER_SHARE] =
        !doubts.has[DOUBT_DRIVER] && figures->of[FIGURE_DRIVER_SHARE] > DOUBT_DRIVER_MAJORITY;
    doubts.has[DOUBT_FEW_TRANSACTIONS] = figures->of[FIGURE_TRANSACTIONS] < fewest;
    doubts.has[DOUBT_ONE_ROUND] = result->sample_count == 1;
    doubts.has[DOUBT_DRIFT] = drifts(result);
    doubts.has[DOUBT_COLD] = facts_number(&result->evidence, "warmup", "", "covered") < 1;
    doubts.has[DOUBT_ROWS] = fabs(unexplained_rows) > 0;
    return doubts;
}
