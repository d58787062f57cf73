/* The repeat/ folder of a run: SQL, scripts and commands that repeat it with stock tools alone. */
#ifndef PARTBENCH_STORE_REPEAT_H
#define PARTBENCH_STORE_REPEAT_H

#include "dataset/dataset_set.h"
#include "plan/plan.h"

/* `found` has an item for each of the plan's arms, and `settings` for each build. */
MUST_CHECK bool repeat_save(const Plan *plan, const FoundSizes *found, const Pairs *settings,
                            const DatasetSet *datasets, const char *run_folder, Error *err);
/* Adds pgbench's options for an arm, but for its time, with the scripts as they are in repeat/. */
void repeat_add_pgbench_options(const Plan *plan, const Arm *arm, FoundSizes found, int32_t threads,
                                List *argv);
/* The caller's copy of any name, made fit for a file's. */
char *repeat_file_stem(const char *name);

#endif
