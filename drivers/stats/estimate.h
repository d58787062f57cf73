/* A rate or a ratio of rates with its interval, from independent rounds. */
#ifndef PARTBENCH_STATS_ESTIMATE_H
#define PARTBENCH_STATS_ESTIMATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What one build did in one round. */
typedef struct {
    double transactions;
    double seconds;
} Tally;

typedef struct {
    double value;     /* NAN when there is no rate to give */
    double log_error; /* standard error of log(value); NAN with fewer than two rounds */
    int32_t rounds;
} Estimate;

typedef struct {
    double low;
    double high;
} Interval;

/* All transactions over all seconds. The error is the jackknife's, leaving out a round at a time.
 */
Estimate estimate_rate(const Tally *rounds, size_t count);
/* The same for rate(other) / rate(base), where base[i] and other[i] shared round i. */
Estimate estimate_ratio(const Tally *base, const Tally *other, size_t count);

/* Whether the number of rounds was fixed without a look at the results, or by --precision. */
typedef enum { SAMPLING_FIXED, SAMPLING_SEQUENTIAL } Sampling;

/*
 * A Student interval on the log scale that misses the truth with chance `alpha`. Under sequential
 * sampling it is widened to pay for the early looks. Both ends are NAN without an error.
 */
Interval estimate_interval(const Estimate *estimate, double alpha, Sampling sampling);

/*
 * The chance of an estimate this far from `truth`, on either side, if that were the truth. It is
 * below alpha exactly when the interval for alpha leaves `truth` out. NAN without an error.
 */
double estimate_p_value(const Estimate *estimate, double truth, Sampling sampling);

/* The first look of --precision. With fewer rounds the spread is too poorly known to stop on. */
#define ESTIMATE_MIN_ROUNDS 4

/*
 * The stopping rule of --precision, asked after each round. `precision` is a share, such as 0.01.
 * True once the sequential 95% interval is that tight, or, for a ratio, the gap is so large that
 * more rounds would change nothing.
 */
bool estimate_is_settled(const Estimate *estimate, double precision, bool is_ratio);

#endif
