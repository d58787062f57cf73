/* What a report may say about its ratios, given how many of them it looks at. */
#ifndef PARTBENCH_STATS_VERDICT_H
#define PARTBENCH_STATS_VERDICT_H

#include "stats/estimate.h"

/* The chance that a report on builds that do not differ has any `faster` or `slower` in it. */
#define VERDICT_ALPHA 0.05
#define VERDICT_DEFAULT_MARGIN 0.02

typedef enum {
    VERDICT_UNDECIDED,
    VERDICT_NONE, /* the ratio is not judged at all */
    VERDICT_SAME,
    VERDICT_FASTER,
    VERDICT_SLOWER,
} Verdict;

/* "undecided", "", "same", "faster", "slower". */
const char *verdict_name(Verdict verdict);

/*
 * Fills verdicts[i] for ratios[i], which must be all of a report's ratios. A ratio whose 95%
 * interval lies inside 1 - margin .. 1 + margin is the same, even if it is surely not 1. Any other
 * is faster or slower if it differs from 1 by Holm's method. One without an interval is undecided,
 * and does not count as a comparison.
 */
void verdict_judge(const Estimate *ratios, size_t count, Sampling sampling, double margin,
                   Verdict *verdicts);

/*
 * The gate of --fail-if-slower. Gives how many ratios are confidently below 1 - allowed, where
 * `allowed` is a share, corrected in the same way. Marks them in `too_slow`, unless that is NULL.
 */
size_t verdict_gate(const Estimate *ratios, size_t count, Sampling sampling, double allowed,
                    bool *too_slow);

#endif
