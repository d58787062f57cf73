#include "stats/verdict.h"

#include <math.h>

#include "base/mem.h"

const char *verdict_name(Verdict verdict)
{
    static const char *const names[] = {
        [VERDICT_UNDECIDED] = "undecided", [VERDICT_NONE] = "",         [VERDICT_SAME] = "same",
        [VERDICT_FASTER] = "faster",       [VERDICT_SLOWER] = "slower",
    };
    return names[verdict];
}

static int compare_chances(const void *a, const void *b)
{
    const double left = *(const double *)a;
    const double right = *(const double *)b;
    return (left > right) - (left < right);
}

/*
 * Holm's method: the k-th smallest of m p-values, from 0, passes if it is at most alpha / (m - k)
 * and all before it passed. Gives the largest that passes, or -1. NAN is no comparison.
 */
static double holm_cutoff(const double *chances, size_t count)
{
    double *sorted = mem_alloc(count, sizeof *sorted);
    size_t tests = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(chances[i]))
            sorted[tests++] = chances[i];
    }
    qsort(sorted, tests, sizeof *sorted, compare_chances);
    double cutoff = -1;
    for (size_t k = 0; k < tests && sorted[k] <= VERDICT_ALPHA / (double)(tests - k); k++)
        cutoff = sorted[k];
    mem_free(sorted);
    return cutoff;
}

void verdict_judge(const Estimate *ratios, size_t count, Sampling sampling, double margin,
                   Verdict *verdicts)
{
    double *chances = mem_alloc(count, sizeof *chances);
    for (size_t i = 0; i < count; i++)
        chances[i] = estimate_p_value(&ratios[i], 1, sampling);
    const double cutoff = holm_cutoff(chances, count);
    for (size_t i = 0; i < count; i++) {
        const Interval interval = estimate_interval(&ratios[i], VERDICT_ALPHA, sampling);
        if (interval.low >= 1 - margin && interval.high <= 1 + margin)
            verdicts[i] = VERDICT_SAME;
        else if (chances[i] <= cutoff)
            verdicts[i] = ratios[i].value > 1 ? VERDICT_FASTER : VERDICT_SLOWER;
        else
            verdicts[i] = VERDICT_UNDECIDED;
    }
    mem_free(chances);
}

size_t verdict_gate(const Estimate *ratios, size_t count, Sampling sampling, double allowed,
                    bool *too_slow)
{
    const double limit = fmax(1 - allowed, 0);
    double *chances = mem_alloc(count, sizeof *chances);
    for (size_t i = 0; i < count; i++) {
        /* Two-sided, so that the gate never fails a ratio whose printed interval reaches the limit.
         */
        chances[i] = estimate_p_value(&ratios[i], limit, sampling);
        if (!isnan(chances[i]) && ratios[i].value >= limit)
            chances[i] = 1;
    }
    const double cutoff = holm_cutoff(chances, count);
    size_t failures = 0;
    for (size_t i = 0; i < count; i++) {
        const bool fails = chances[i] <= cutoff;
        failures += fails ? 1 : 0;
        if (too_slow != NULL)
            too_slow[i] = fails;
    }
    mem_free(chances);
    return failures;
}
