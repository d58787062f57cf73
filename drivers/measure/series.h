/*
 * Follows the transactions of one arm's round through time, in stretches, and around its action.
 * Its memory does not grow with the round. Times are those of clock_now().
 *
 * Each of the load's threads records in counters of its own, and never waits. One other thread
 * makes all the other calls, which sum those counters.
 */
#ifndef PARTBENCH_MEASURE_SERIES_H
#define PARTBENCH_MEASURE_SERIES_H

#include "base/clock.h"
#include "load/phase.h"
#include "store/sample.h"

/* Take the stretches this often. If it is rarer, the load's threads may have to allocate. */
#define SERIES_TAKE_INTERVAL NS_PER_S

typedef struct Series Series;

Series *series_new(int32_t round, int32_t threads, size_t scripts, int64_t began, int64_t stretch);

/* A TransactionObserver. */
void series_observe(void *context, const TransactionEnd *end);
/* Leaves out a time in which the arm had no load. Its threads must not be running. */
void series_skip(Series *series, int64_t from, int64_t to);
void series_note_action(Series *series, int64_t now, bool running);
/*
 * The array of the stretches that have ended since the last call. With `last`, the present
 * one ends too, or joins the one before it if it has only just begun.
 */
SeriesPoint *series_take(Series *series, int64_t now, bool last, size_t *count);
/* Adds each script's latency and, if an action ran, what it did to the load. */
void series_describe(Series *series, Facts *evidence);

#endif
