/* Whether throughput was still moving within the rounds, as when the warm-up was too short. */
#ifndef PARTBENCH_STATS_DRIFT_H
#define PARTBENCH_STATS_DRIFT_H

#include "stats/estimate.h"

/* The earlier and the later half of one round's trace. */
typedef struct {
    Tally early;
    Tally late;
} Halves;

/* Sums a trace's points into halves. The middle one of an odd number is left out. */
Halves drift_halves(const Tally *points, size_t count);

/* The late rate over the early rate, paired by round. Rounds with an empty half are left out. */
Estimate drift_estimate(const Halves *rounds, size_t count);

/*
 * Whether the whole 99% interval is more than 2% away from 1. That is strict, since a report asks
 * this of every build in every cell, and a warning that comes by chance teaches people to skip it.
 */
bool drift_is_evident(const Estimate *drift);

#endif
