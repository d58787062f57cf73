/* The raw facts of a run. A real number that was not measured is NAN. */
#ifndef PARTBENCH_STORE_SAMPLE_H
#define PARTBENCH_STORE_SAMPLE_H

#include <stdint.h>

#include "stats/histogram.h"
#include "store/facts.h"

#define SAMPLE_TRACE_POINTS 16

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
    double p99_ms;      /* not written, but read from the round's histogram */
} Sample;

/* One stretch of an unbroken round. */
typedef struct {
    int32_t round;
    double at_s;          /* its end, from the start of the round's timing */
    int64_t transactions; /* that succeeded in it, and whose latencies follow */
    double p99_ms;
    double max_ms;
    bool action; /* whether the --during file ran in it */
    /* The server is asked for the rest about once a second, and they are NAN in between. */
    double wal_bytes; /* since the start of the round's timing */
    double table_bytes;
    double dead_rows;
    double checkpoints; /* begun since the server was last asked */
    double autovacuums; /* finished since then */
} SeriesPoint;

/* Of whole transactions, and of each SQL command in the order of the manifest's statements. */
typedef struct {
    Histogram transaction;
    Histogram *statements;
    size_t statement_count;
} Latencies;

typedef enum {
    STATUS_UNFINISHED, /* no outcome yet; never written */
    STATUS_OK,
    STATUS_TIMEOUT,
    STATUS_OUT_OF_MEMORY,
    STATUS_CRASHED,
    STATUS_FAILED,
    STATUS_SKIPPED, /* its release lacks its action, which is no failure */
} Status;

/* "ok", "timeout", "out-of-memory", "crashed", "failed", "skipped", "unfinished". */
const char *status_name(Status status);

#endif
