/* The clients of one server that one thread drives, and that thread's counts of them. */
#ifndef PARTBENCH_LOAD_THREAD_STATE_H
#define PARTBENCH_LOAD_THREAD_STATE_H

#include <stdatomic.h>

#include "load/client.h"
#include "load/phase.h"

/* Of the threads in one slice. Both start at their number. */
typedef struct {
    atomic_int absent; /* still at the previous turn */
    atomic_int timing; /* with timed transactions to finish */
} TurnCounts;

/* What the threads in one phase share. */
typedef struct {
    const atomic_bool *abandoned; /* set, then a byte on each thread's alarm, ends the phase */
    TurnCounts *counts;
    int32_t clients; /* in all threads */
} PhaseSignals;

typedef struct ThreadState ThreadState;

/* The clients stay the caller's. `alarm` is a descriptor that wakes the thread. */
MUST_CHECK ThreadState *thread_state_new(Client *const *clients, const ScriptSeed *seeds,
                                         int32_t count, const Program *program, int alarm,
                                         Error *err);
void thread_state_free(ThreadState *thread);

/*
 * Works a phase on the calling thread, and adds to `totals`. After a failure or an abandoned phase
 * the thread is of no use.
 */
MUST_CHECK bool thread_state_work(ThreadState *thread, const Phase *phase,
                                  const PhaseSignals *signals, PhaseTotals *totals, Error *err);
/* When the oldest unanswered transaction began, or INT64_MAX. Any thread may ask. */
int64_t thread_state_oldest_start(const ThreadState *thread);

/* Of all timed transactions so far. `statements` has an item for each. */
void thread_state_add_latencies(const ThreadState *thread, Histogram *transactions,
                                Histogram *statements);
/* The sum of each client's own timed transactions a second. */
double thread_state_rate(const ThreadState *thread);
void thread_state_add_row_counts(const ThreadState *thread, size_t statement, int64_t *found,
                                 int64_t *missed);

#endif
