/* The clients of one server that one thread drives, and that thread's counts of them. */
#ifndef PARTBENCH_LOAD_SQUAD_H
#define PARTBENCH_LOAD_SQUAD_H

#include <stdatomic.h>

#include "load/client.h"
#include "load/shift.h"

/* Of the squads in one slice. Both start at their number. */
typedef struct {
    atomic_int absent; /* still at the previous turn */
    atomic_int timing; /* with timed transactions to finish */
} TurnCounts;

/* What the squads in one shift share. */
typedef struct {
    const atomic_bool *abandoned; /* set, then a byte on each thread's alarm, ends the shift */
    TurnCounts *counts;
    int32_t clients; /* in all squads */
} ShiftSignals;

typedef struct Squad Squad;

/* The clients stay the caller's. `alarm` is a descriptor that wakes the thread. */
MUST_CHECK Squad *squad_new(Client *const *clients, const MachineSeed *seeds, int32_t count,
                            const Program *program, int alarm, Error *err);
void squad_free(Squad *squad);

/*
 * Works a shift on the calling thread, and adds to `totals`. After a failure or an abandoned shift
 * the squad is of no use.
 */
MUST_CHECK bool squad_work(Squad *squad, const Shift *shift, const ShiftSignals *signals,
                           ShiftTotals *totals, Error *err);
/* When the oldest unanswered transaction began, or INT64_MAX. Any thread may ask. */
int64_t squad_oldest_start(const Squad *squad);

/* Of all timed transactions so far. `statements` has an item for each. */
void squad_add_latencies(const Squad *squad, Histogram *transactions, Histogram *statements);
/* The sum of each client's own timed transactions a second. */
double squad_rate(const Squad *squad);
void squad_add_row_counts(const Squad *squad, size_t statement, int64_t *found, int64_t *missed);

#endif
