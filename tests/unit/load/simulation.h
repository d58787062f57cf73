/* Runs the rules of a slice on a simulated clock, and checks each slice against what they promise.
 */
#ifndef PARTBENCH_TESTS_SIMULATION_H
#define PARTBENCH_TESTS_SIMULATION_H

#include "base/rng.h"
#include "load/slice.h"

enum { MOST_THREADS = 4, MOST_CLIENTS = 12 };

typedef enum {
    LATENCY_CONSTANT,
    LATENCY_EXPONENTIAL,
    LATENCY_RARE_SLOW, /* 2% take 250 times as long as the rest */
} LatencyShape;

typedef enum {
    QUEUE_NONE,
    QUEUE_SHARED,     /* the server does one transaction at a time */
    QUEUE_PER_THREAD, /* or one for each thread, as when backends share their thread's CPU */
} Queueing;

typedef struct {
    Phase phase;
    int32_t threads;
    int32_t clients;
    int32_t outgoing;   /* threads that only drain the turn before */
    int64_t most_delay; /* before a thread joins, or has drained */
    LatencyShape shape;
    int64_t service; /* ns of the server's time for a usual transaction */
    Queueing queueing;
} Simulation;

/* Adds one slice's `transactions` and `busy` to the totals. Fails the test on a broken promise. */
void simulation_run(const Simulation *simulation, Rng *rng, PhaseTotals *totals);

#endif
