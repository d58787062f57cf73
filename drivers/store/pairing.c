#include "store/pairing.h"

#include <math.h>

#include "base/mem.h"
#include "base/number.h"

/* A percentile is the middle of a bucket, so rounds may agree exactly and all be off by this. */
#define BUCKET_ERROR 0.009
/* EXPLAIN rounds to 0.001 ms, which leaves this standard error however many samples agree. */
#define PLANNING_ERROR_MS 0.00029
#define NS_IN_A_MS 1e6

/* What an arm gave in one round or, for instructions, in one batch. */
typedef struct {
    int32_t number;
    int32_t layout;
    Tally tally;
} Observation;

typedef struct {
    Observation *items; /* by rising number */
    size_t count;
} Observations;

/* A metric is a sum over a sum, as tps is. Times are in ns, which is what they were counted in. */
static Tally tally_of(const Sample *sample, Metric metric)
{
    switch (metric) {
    case METRIC_SERVER_CPU:
        return (Tally){sample->server_cpu_seconds * 1e9, (double)sample->loaded_transactions * 1e3};
    case METRIC_PLANNING:
        return (Tally){sample->planning_ms * NS_IN_A_MS, NS_IN_A_MS};
    case METRIC_P99:
        return (Tally){sample->p99_ms * NS_IN_A_MS, NS_IN_A_MS};
    case METRIC_MAX:
        return (Tally){sample->max_ms * NS_IN_A_MS, NS_IN_A_MS};
    default:
        return (Tally){(double)sample->transactions, sample->seconds};
    }
}

static Observations batches_of(const Result *arm)
{
    Observations batches = {0};
    for (int32_t number = 1;; number++) {
        const Label item = number_int(number);
        const Tally tally = {
            facts_number(&arm->evidence, "instructions", item.text, "count"),
            facts_number(&arm->evidence, "instructions", item.text, "transactions")};
        if (!(tally.transactions > 0 && tally.seconds > 0))
            return batches;
        *MEM_PUSH(batches.items, batches.count) = (Observation){number, 0, tally};
    }
}

static Observations observations_of(const Result *arm, Metric metric)
{
    if (metric == METRIC_INSTRUCTIONS)
        return batches_of(arm);
    Observations rounds = {0};
    for (const Sample *sample = arm->samples; sample < arm->samples + arm->sample_count; sample++) {
        const Tally tally = tally_of(sample, metric);
        if (metric == METRIC_TPS || tally.transactions > 0)
            *MEM_PUSH(rounds.items, rounds.count) =
                (Observation){sample->round, sample->layout, tally};
    }
    return rounds;
}

/* Rounds in one code layout share its luck, so together they are one independent observation. */
typedef struct {
    int32_t *layouts;
    Tally *below;
    Tally *above;
    size_t count;
} Clusters;

static void add_pair(Clusters *clusters, const Observation *below, const Observation *above)
{
    const int32_t layout = (int32_t)number_max(below->layout, above->layout);
    size_t at = layout > 0 ? 0 : clusters->count;
    while (at < clusters->count && clusters->layouts[at] != layout)
        at++;
    clusters->count += at == clusters->count;
    clusters->layouts[at] = layout;
    clusters->below[at].transactions += below->tally.transactions;
    clusters->below[at].seconds += below->tally.seconds;
    clusters->above[at].transactions += above->tally.transactions;
    clusters->above[at].seconds += above->tally.seconds;
}

/* `baseline` may be NULL. */
static Estimate estimate(const Result *baseline, const Result *arm, Metric metric)
{
    const Observations own = observations_of(arm, metric);
    const Observations other = observations_of(baseline != NULL ? baseline : arm, metric);
    Clusters clusters = {mem_alloc(own.count, sizeof(int32_t)), mem_alloc(own.count, sizeof(Tally)),
                         mem_alloc(own.count, sizeof(Tally)), 0};
    for (size_t i = 0, at = 0; i < own.count; i++) {
        while (at < other.count && other.items[at].number < own.items[i].number)
            at++;
        if (at < other.count && other.items[at].number == own.items[i].number)
            add_pair(&clusters, &other.items[at], &own.items[i]);
    }
    Estimate found = baseline != NULL
                         ? estimate_ratio(clusters.below, clusters.above, clusters.count)
                         : estimate_rate(clusters.above, clusters.count);
    if (metric == METRIC_P99)
        found.log_error = hypot(found.log_error, BUCKET_ERROR);
    if (metric == METRIC_PLANNING) {
        const double own_ms = estimate_rate(clusters.above, clusters.count).value;
        const double other_ms = baseline != NULL ? own_ms / found.value : INFINITY;
        found.log_error =
            hypot(found.log_error, PLANNING_ERROR_MS * hypot(1 / own_ms, 1 / other_ms));
    }
    void *const arrays[] = {clusters.layouts, clusters.below, clusters.above, own.items,
                            other.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    return found;
}

Estimate pairing_figure(const Result *arm, Metric metric)
{
    return estimate(NULL, arm, metric);
}

Estimate pairing_ratio(const Result *baseline, const Result *arm, Metric metric)
{
    return baseline->comparison == arm->comparison ? estimate(baseline, arm, metric)
                                                   : (Estimate){NAN, NAN, 0};
}
