/*
 * Skewed draws from 0..count-1, where count is positive. Each uses its generator as pgbench 15 and
 * later do, so one seed gives both programs the same keys.
 */
#ifndef PARTBENCH_LANG_DRAW_H
#define PARTBENCH_LANG_DRAW_H

#include "base/rng.h"

/* `decay` is positive. */
int64_t draw_exponential(Rng *rng, int64_t count, double decay);
/* The range spans `deviations` standard deviations, at least 2, on each side of its middle. */
int64_t draw_gaussian(Rng *rng, int64_t count, double deviations);
/* `skew` is in 1.001..1000. */
int64_t draw_zipfian(Rng *rng, int64_t count, double skew);

#endif
