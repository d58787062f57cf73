/* What one round of one arm gave. A real number that was not measured is NAN. */
#ifndef PARTBENCH_STATS_SAMPLE_H
#define PARTBENCH_STATS_SAMPLE_H

#include <stdint.h>

#include "stats/estimate.h"
#include "stats/histogram.h"

#define SAMPLE_TRACE_POINTS 16
#define SAMPLE_MOST_METRICS 16

/* Some neighbouring slices of a round, for tps over time and for noticing drift. */
typedef struct {
    int64_t transactions;
    int64_t microseconds;
} TracePoint;

/* One arm in one round. Each round has a new server, new backends and the same starting data. */
typedef struct {
    int32_t round; /* from 1; arms of a comparison with one number took turns */
    int32_t trace_count;
    int64_t transactions; /* timed and successful */
    double seconds;       /* timed; tps is transactions / seconds */
    int64_t deadlocks;
    int64_t serialization_failures;
    int32_t slices;
    int32_t threads;             /* of the driver */
    int64_t warmup_transactions; /* before the first slice */
    /* The slices whole, with their untimed starts and ends. The costs below cover the same span. */
    int64_t loaded_transactions;
    double loaded_seconds;
    double server_cpu_seconds; /* all of its processes */
    double driver_cpu_seconds; /* all threads */
    double driver_busiest;     /* the busiest thread's share of one CPU, 0..1 */
    double wal_bytes;
    double checkpoints; /* begun during timing */
    double autovacuums;
    TracePoint trace[SAMPLE_TRACE_POINTS];
    int64_t errors;    /* other failures, under --continue-on-error */
    int64_t retries;   /* under --max-tries */
    int64_t late;      /* past --latency-limit */
    int64_t skipped;   /* since they were past it before they began */
    int64_t unstarted; /* scheduled, and still waiting for a client when the round ended */
    /* Where these three were not measured, they are not above 0. */
    int32_t layout;     /* of the server's code, from 1 */
    double max_ms;      /* of a timed transaction */
    double planning_ms; /* of one transaction, after the slices */
    double blocks_read; /* into the server's buffers, over the same span as the other costs */
    /* Only of a running server. Where these were not measured, they are not above 0. */
    double round_trip_ms; /* the mean, just before and after timing */
    double fastest_round_trip_ms;
    double round_trips;        /* of a transaction */
    double peak_backend_bytes; /* under --metric memory, and otherwise not above 0 */
    /* Not written: what each metric takes from the round's histogram, which is too large to keep.
     */
    Tally of_latency[SAMPLE_MOST_METRICS];
    Percentile median;
} Sample;

#endif
