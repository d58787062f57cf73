#include "store/pairing.h"

#include <math.h>

#include "base/mem.h"

/* A metric is a sum over a sum, as tps is. */
static Tally tally_of(const Sample *sample, Metric metric)
{
    (void)metric;
    return (Tally){(double)sample->transactions, sample->seconds};
}

/* `baseline` may be NULL. */
static Estimate estimate(const Result *baseline, const Result *arm, Metric metric)
{
    Tally *below = mem_alloc(arm->sample_count, sizeof *below);
    Tally *above = mem_alloc(arm->sample_count, sizeof *above);
    size_t count = 0;
    for (size_t i = 0; i < arm->sample_count; i++) {
        const Sample *own = &arm->samples[i];
        const Sample *paired = baseline != NULL ? result_round(baseline, own->round) : own;
        if (paired == NULL)
            continue;
        below[count] = tally_of(paired, metric);
        above[count++] = tally_of(own, metric);
    }
    const Estimate found =
        baseline != NULL ? estimate_ratio(below, above, count) : estimate_rate(above, count);
    free(above);
    free(below);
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
