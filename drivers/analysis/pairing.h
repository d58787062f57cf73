/* From arms' samples to estimates. This is the one place where samples are paired. */
#ifndef PARTBENCH_ANALYSIS_PAIRING_H
#define PARTBENCH_ANALYSIS_PAIRING_H

#include "plan/metric.h"
#include "stats/estimate.h"
#include "store/record.h"

/* One arm's figure, over all of its rounds. */
Estimate pairing_figure(const Result *arm, Metric metric);
/*
 * The arm's figure over the baseline's, from the rounds that both have. Its value is NAN without
 * any, and so for arms of different comparisons.
 */
Estimate pairing_ratio(const Result *baseline, const Result *arm, Metric metric);
/* The same arm, with only its rounds after that one. */
Result pairing_rounds_after(const Result *arm, int32_t round);

#endif
