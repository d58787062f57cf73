/* The raw facts of a run. A real number that was not measured is NAN. */
#ifndef PARTBENCH_STORE_SAMPLE_H
#define PARTBENCH_STORE_SAMPLE_H

#include <stdint.h>

#include "stats/histogram.h"
#include "stats/sample.h"
#include "store/facts.h"

/* One stretch of an arm's time in a round. */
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
