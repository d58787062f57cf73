/* Walks the plan: gets the servers and tables ready, measures each cell, and saves the samples. */
#ifndef PARTBENCH_MEASURE_RUN_H
#define PARTBENCH_MEASURE_RUN_H

#include "plan/inputs.h"
#include "store/record.h"

/*
 * Measures into `folder`, going on from `saved` unless that is NULL. A cell that fails is marked
 * there and is no failure of the call. *opened tells whether the folder now holds the run.
 */
MUST_CHECK bool run_measure(Inputs *inputs, const char *folder, const Record *saved, bool *opened,
                            Error *err);

#endif
