#include "analysis/pairing.h"

#include <math.h>

#include "base/mem.h"
#include "base/number.h"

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

static Observations batches_of(const Result *arm)
{
    Observations batches = {0};
    for (int32_t number = 1;; number++) {
        const Label item = number_int(number);
        const Tally tally = {
            facts_number(&arm->evidence, KIND_INSTRUCTIONS, item.text, FACT_COUNT),
            facts_number(&arm->evidence, KIND_INSTRUCTIONS, item.text, FACT_TRANSACTIONS)};
        if (!(tally.transactions > 0 && tally.seconds > 0))
            return batches;
        *MEM_PUSH(batches.items, batches.count) = (Observation){number, 0, tally};
    }
}

static Observations observations_of(const Result *arm, Metric metric)
{
    if (metric_info(metric)->pooling == POOLED_BATCHES)
        return batches_of(arm);
    Observations rounds = {0};
    for (const Sample *sample = arm->samples; sample < arm->samples + arm->sample_count; sample++) {
        const Tally tally = metric_tally(metric, sample);
        if (!metric_is_a_cost(metric) || tally.transactions > 0 ||
            (!isnan(tally.transactions) && metric_info(metric)->may_be_zero))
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

/* The standard error, in the metric's unit, that remains however well the rounds agree. */
static double absolute_error(const Result *arm, const MetricInfo *info)
{
    double error = info->absolute_error;
    for (size_t i = 0; info->error_of != NULL && i < arm->sample_count; i++)
        error += info->error_of(&arm->samples[i]) / (double)arm->sample_count;
    return error;
}

static bool is_zero(const Tally *tallies, size_t count)
{
    bool zero = count > 0;
    for (size_t i = 0; i < count; i++)
        zero = zero && tallies[i].transactions == 0;
    return zero;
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
    const MetricInfo *info = metric_info(metric);
    found.log_error = hypot(found.log_error, info->relative_error);
    if (info->absolute_error > 0 || info->error_of != NULL) {
        const double figure = estimate_rate(clusters.above, clusters.count).value;
        const double others =
            baseline != NULL ? absolute_error(baseline, info) * found.value / figure : 0;
        found.log_error = hypot(found.log_error, hypot(absolute_error(arm, info) / figure, others));
    }
    /* It is a figure, but nothing has a ratio to it. */
    if (baseline == NULL && info->may_be_zero && is_zero(clusters.above, clusters.count))
        found.value = 0;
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

Result pairing_rounds_after(const Result *arm, int32_t round)
{
    Result later = *arm;
    for (; later.sample_count > 0 && later.samples->round <= round; later.sample_count--)
        later.samples++;
    return later;
}
