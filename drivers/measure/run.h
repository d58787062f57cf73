/* Carries out a plan: gets the builds and datasets ready, and measures each comparison. */
#ifndef PARTBENCH_MEASURE_RUN_H
#define PARTBENCH_MEASURE_RUN_H

#include "plan/plan.h"
#include "store/record.h"

/*
 * Measures into `folder`, going on from `saved` unless that is NULL. An arm that fails is marked
 * there and is no failure of the call. *opened tells whether the folder now holds the run.
 */
MUST_CHECK bool run_measure(const Plan *plan, const char *folder, const Record *saved, bool *opened,
                            Error *err);

#endif
