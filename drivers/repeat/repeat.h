/* The repeat/ folder of a run: SQL, scripts and commands that repeat it with stock tools alone. */
#ifndef PARTBENCH_REPEAT_REPEAT_H
#define PARTBENCH_REPEAT_REPEAT_H

#include "dataset/dataset_set.h"
#include "plan/plan.h"

/* `found` has an item for each of the plan's arms, and `settings` for each build. */
MUST_CHECK bool repeat_save(const Plan *plan, const FoundSizes *found, const Pairs *settings,
                            const DatasetSet *datasets, const char *run_folder, Error *err);

#endif
