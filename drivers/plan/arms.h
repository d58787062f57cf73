/* Makes the arms of a matrix, and reads the files that they point to. */
#ifndef PARTBENCH_PLAN_ARMS_H
#define PARTBENCH_PLAN_ARMS_H

#include "plan/arm.h"

typedef struct Arms {
    Arm *items; /* cell by cell, and within a cell build by build */
    size_t count;
    Workload **workloads;
    size_t workload_count;
    DatasetSpec **specs; /* no two alike */
    size_t spec_count;
    DatasetSpec **bases; /* of those that are designs */
    size_t base_count;
    DatasetSpec **setups; /* for each build: its files as they were read, or NULL */
    Action **actions;
    size_t action_count;
    Action alongside; /* its path is NULL without --alongside */
} Arms;

/* Reads and checks every script and schema. */
MUST_CHECK bool arms_make(Arms *arms, const Matrix *matrix, const BuildChoices *builds,
                          const Config *config, const Survey *survey, Axes compared, List *warnings,
                          Error *err);

#endif
