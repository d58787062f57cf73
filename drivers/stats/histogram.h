/* A latency histogram of fixed size, in nanoseconds. It starts as {0}. */
#ifndef PARTBENCH_STATS_HISTOGRAM_H
#define PARTBENCH_STATS_HISTOGRAM_H

#include <stdint.h>

#include "base/text.h"

/*
 * Values below 64 have a bucket each. Above that, each power of two is cut into 32 buckets, so a
 * bucket is at most 1/32 of its lower edge wide, and its middle is within 1/64 (1.6%) of any value
 * in it. The last bucket takes everything from about 2^44 ns (4.9 hours) up. Saved runs hold
 * bucket numbers, so this layout is part of the file format.
 */
#define HISTOGRAM_SUB_BITS 5
#define HISTOGRAM_BUCKETS 1280

typedef struct {
    int64_t count;
    int64_t sum; /* exact */
    int64_t max;
    int64_t buckets[HISTOGRAM_BUCKETS];
} Histogram;

/* A negative duration counts as 0. */
void histogram_add(Histogram *histogram, int64_t duration);
void histogram_merge(Histogram *into, const Histogram *from);
/* Exact, in nanoseconds, or 0 when empty. The encoding does not hold it. */
int64_t histogram_max(const Histogram *histogram);
/* Both give milliseconds, or NAN when there is nothing to tell from. `share` is in 0..1. */
double histogram_mean_ms(const Histogram *histogram);
double histogram_percentile_ms(const Histogram *histogram, double share);

typedef struct {
    double ms;           /* as if its bucket's values were evenly spread, or NAN */
    double bucket_share; /* of all values. The more one bucket holds, the less that is known */
} Percentile;

/* The percentile above is the middle of a bucket. This one is placed within it. */
Percentile histogram_interpolate(const Histogram *histogram, double share);

/*
 * As text that a spreadsheet leaves alone: "n=COUNT sum=SUM BUCKET=COUNT...". A histogram may have
 * a count and a sum but no buckets, as when pgbench gives only a mean.
 */
void histogram_encode(const Histogram *histogram, Text *out);
/* Adds what `encoded` holds. On false the histogram is unchanged. */
MUST_CHECK bool histogram_decode(Histogram *into, const char *encoded);

#endif
