/* The clients of one server that one thread drives, and that thread's counts of them. */
#ifndef PARTBENCH_LOAD_THREAD_STATE_H
#define PARTBENCH_LOAD_THREAD_STATE_H

#include "load/client.h"
#include "load/thread_pool.h"

typedef struct ThreadState ThreadState;

typedef struct {
    const Program *program;
    Client *const *clients; /* these and their array stay the caller's */
    int32_t count;
    int32_t index;        /* of this thread */
    int32_t first_client; /* the number of clients[0] among all */
    int32_t all_clients;  /* of all threads, among which a phase's rate is shared */
    bool connect_each;    /* these three are as in ClientSetOptions */
    bool single_phase;
    int64_t max_tries;
    uint64_t seed; /* for the schedule under a rate */
    Cancellation cancellation;
} ThreadStateOptions;

MUST_CHECK ThreadState *thread_state_new(const ThreadStateOptions *options, Error *err);
void thread_state_free(ThreadState *thread);

/*
 * Runs a phase on the calling thread, and adds to `totals`. All threads of the phase are given the
 * same `slice`. After a failure or a cancellation, the clients cannot run again.
 */
MUST_CHECK bool thread_state_run(ThreadState *thread, const Phase *phase, Slice *slice,
                                 PhaseTotals *totals, Error *err);
/* When the oldest unanswered transaction began, or INT64_MAX. Any thread may ask. */
int64_t thread_state_oldest_start(const ThreadState *thread);

/* Of all timed transactions so far. `statements` has an item for each. */
void thread_state_add_latencies(const ThreadState *thread, Histogram *transactions,
                                Histogram *statements);
/* The sum of each client's own timed transactions a second. */
double thread_state_rate(const ThreadState *thread);
const RowCounts *thread_state_row_counts(const ThreadState *thread, size_t statement);

#endif
