/* The sums that pgbench prints for a stretch of a run, in its logs and its progress lines. */
#ifndef PARTBENCH_LOAD_INTERVAL_H
#define PARTBENCH_LOAD_INTERVAL_H

#include "load/phase.h"

/* Of whole microseconds. */
typedef struct {
    double sum;
    double squares;
    double least;
    double most;
} Moments;

/* Starts as {0}. */
typedef struct {
    int64_t results[TRANSACTION_SKIPPED + 1]; /* how many ended in each way */
    Moments latency;                          /* these two are of the successful */
    Moments lag;
    int64_t retried;
    int64_t retries;
} Interval;

void interval_add(Interval *interval, const TransactionEnd *end);

#endif
