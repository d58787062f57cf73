/*
 * Follows the transactions of one unbroken turn through time, in stretches, and around its action.
 * Its memory does not grow with the turn. Any thread may call it. Times are those of clock_now().
 */
#ifndef PARTBENCH_MEASURE_SERIES_H
#define PARTBENCH_MEASURE_SERIES_H

#include "load/phase.h"
#include "store/sample.h"

typedef struct Series Series;

Series *series_new(int32_t round, size_t scripts, int64_t began, int64_t stretch);
void series_free(Series *series);

/* A TransactionObserver. */
void series_observe(void *context, const TransactionEnd *end);
void series_note_action(Series *series, int64_t now, bool running);
/*
 * The caller's array of the stretches that have ended since the last call. With `last`, the present
 * one ends too, or joins the one before it if it has only just begun.
 */
SeriesPoint *series_take(Series *series, int64_t now, bool last, size_t *count);
/* Adds each script's latency and, if an action ran, what it did to the load. */
void series_describe(const Series *series, Facts *evidence);

#endif
