/* The raw facts of a run. A real number that was not measured is NAN. */
#ifndef PARTBENCH_STORE_SAMPLE_H
#define PARTBENCH_STORE_SAMPLE_H

#include <stdint.h>

#include "base/list.h"
#include "stats/histogram.h"

#define SAMPLE_TRACE_POINTS 16

/* Some neighbouring slices of a round, for tps over time and for noticing drift. */
typedef struct {
    int64_t transactions;
    int64_t microseconds;
} TracePoint;

/* One build in one round. Each round has a new server, new backends and the same starting data. */
typedef struct {
    int32_t round;        /* from 1; builds with the same number were interleaved */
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
    double server_cpu_seconds; /* all backends */
    double driver_cpu_seconds; /* all threads */
    double driver_busiest;     /* the busiest thread's share of one CPU, 0..1 */
    double wal_bytes;
    double checkpoints; /* begun during timing */
    double autovacuums;
    TracePoint trace[SAMPLE_TRACE_POINTS];
    int32_t trace_count;
} Sample;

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
} Status;

/* "ok", "timeout", "out-of-memory", "crashed", "failed", "unfinished". */
const char *status_name(Status status);

/*
 * One piece of evidence about a build in a cell, gathered outside the timed slices.
 *
 *   kind     item               name                 value
 *   locks    ""                 relation, fast_path  held by one warm transaction
 *   memory   ""                 backend_bytes        private memory, mean of the backends
 *   wait     ""                 samples              backends seen, over all looks
 *   wait     "LWLock:Lock..."   share                of those samples, 0..1. The item is
 *                                                    "TYPE:EVENT", or "CPU" for no wait;
 *                                                    "Client:ClientRead" waits for the driver
 *   plan     statement, from 1  kind                 generic, custom or unprepared
 *   plan     statement          partitions           scanned after pruning
 *   plan     statement          planning_ms, execution_ms, text
 *   profile  function           share                of perf's samples, self time, 0..1
 *   profile  ""                 stacks               the folded stacks' file, within the run
 *   rows     ""                 counted, held        our count, and the server's
 *   warmup   ""                 covered              share of the partition sweep done, 0..1
 */
typedef struct {
    char *kind;
    char *item;
    char *name;
    char *value;
} Fact;

/* Starts as {0}. Serves for the manifest too. */
typedef struct {
    Fact *items;
    size_t count;
} Facts;

/* Copies its arguments, and replaces the value of a fact that is already there. */
void facts_set(Facts *facts, const char *kind, const char *item, const char *name,
               const char *value);
/* NULL or NAN when the fact is not there. */
const char *facts_get(const Facts *facts, const char *kind, const char *item, const char *name);
double facts_number(const Facts *facts, const char *kind, const char *item, const char *name);
void facts_free(Facts *facts);

#endif
