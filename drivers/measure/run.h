/* Carries out a plan: gets the builds and datasets ready, and measures each comparison. */
#ifndef PARTBENCH_MEASURE_RUN_H
#define PARTBENCH_MEASURE_RUN_H

#include "measure/run_state.h"

/*
 * Measures into `folder`, going on from `saved` unless that is NULL. An arm that fails is marked
 * there and is no failure of the call. *opened tells whether the folder now holds the run.
 */
MUST_CHECK bool run_measure(const Plan *plan, const char *folder, const Record *saved, bool *opened,
                            Error *err);

/* The steps of that, for a search that chooses each comparison after the last. */

/* Gets the builds, the tables of those comparisons and the raw files ready. */
MUST_CHECK bool run_open(RunState *run, const Comparison **items, size_t count, Error *err);
MUST_CHECK bool run_build_tables(RunState *run, const Comparison *comparison, Error *err);

#endif
