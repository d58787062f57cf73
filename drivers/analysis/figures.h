/* What one build's samples and evidence in one cell come to. What was not measured is NAN. */
#ifndef PARTBENCH_ANALYSIS_FIGURES_H
#define PARTBENCH_ANALYSIS_FIGURES_H

#include "stats/estimate.h"
#include "store/record.h"
#include "plan/metric.h"

typedef enum {
    FIGURE_TRANSACTIONS,
    FIGURE_SECONDS,
    FIGURE_ROUNDS,
    FIGURE_TPS,
    FIGURE_TPS_LOW,
    FIGURE_TPS_HIGH,
    FIGURE_MEAN_MS,
    FIGURE_P50_MS,
    FIGURE_P95_MS,
    FIGURE_P99_MS,
    FIGURE_P999_MS,
    FIGURE_MAX_MS,
    FIGURE_FIRST_MS, /* of a new connection's first transaction */
    FIGURE_DEADLOCKS,
    FIGURE_SERIALIZATION_FAILURES,
    FIGURE_ERRORS,
    FIGURE_RETRIES,
    FIGURE_LATE,
    FIGURE_SKIPPED,
    FIGURE_UNSTARTED,
    FIGURE_FAILED_SHARE,  /* of the timed transactions */
    FIGURE_SKIPPED_SHARE, /* of those and the skipped ones */
    FIGURE_WARMED,        /* the share of the partitions that the warm-up reached */
    FIGURE_LOCKS,
    FIGURE_FAST_PATH_LOCKS,
    FIGURE_PEAK_LOCKS,
    FIGURE_PARTITIONS_SCANNED, /* by the statement that scans most */
    FIGURE_PLANNING_MS,        /* of all statements together */
    FIGURE_EXECUTION_MS,
    FIGURE_PLAN_SAMPLES,  /* that those two are medians of */
    FIGURE_SERVER_CPU_US, /* for each transaction, as are the next three */
    FIGURE_INSTRUCTIONS,
    FIGURE_DRIVER_CPU_US,
    FIGURE_WAL_BYTES,
    FIGURE_BACKEND_BYTES,
    FIGURE_PEAK_BACKEND_BYTES,
    FIGURE_WARM_PEAK_BYTES, /* the same, in warm transactions alone */
    FIGURE_HOST_BUSY,       /* the share of the host's cores that the server and driver used */
    FIGURE_DRIVER_BUSIEST,
    FIGURE_DRIVER_SHARE, /* of the CPU time that the server and driver used */
    FIGURE_TOP_WAIT_SHARE,
    FIGURE_DATA_BYTES,  /* of the tables and indexes, when timing began */
    FIGURE_BLOCKS_READ, /* for each transaction */
    FIGURE_ROUND_TRIP_MS,
    FIGURE_ROUND_TRIPS,   /* of a transaction */
    FIGURE_NETWORK_MS,    /* that those take */
    FIGURE_NETWORK_SHARE, /* of the mean latency */
    FIGURE_COUNT,
} Figure;

/* Its strings point into the record. */
typedef struct {
    const Result *result;
    bool ok; /* when it is not, every figure is NAN */
    double of[FIGURE_COUNT];
    Estimate metrics[METRIC_LIMIT]; /* each pooled as its row says */
    const Latencies *latencies;     /* NULL unless it is ok and has samples */
    const char *plan_kind;          /* generic, custom, unprepared, mixed or "" */
    const char *top_wait; /* the commonest event in which backends waited for the server, or "" */
} Figures;

Figures figures_of(const Result *result, const Facts *manifest, Sampling sampling);
/* The ratio of two estimates that share no rounds. Its error leaves out drift between them. */
Estimate figures_quotient(const Estimate *base, const Estimate *other);
/*
 * Fills `leaders` with the largest shares among the evidence of a kind ("wait" or "profile"),
 * largest first. Gives how many it found, at most `room`.
 */
size_t figures_leaders(const Figures *figures, const char *kind, const Fact **leaders, size_t room);
/* A fact's value as a number, or NAN. */
double figures_value(const Fact *fact);

#endif
