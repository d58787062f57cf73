/* An arm: one build in one cell, with the tables, scripts and variables that it gets there. */
#ifndef PARTBENCH_PLAN_ARM_H
#define PARTBENCH_PLAN_ARM_H

#include "dataset/spec.h"
#include "plan/axis.h"
#include "plan/matrix.h"
#include "plan/workload.h"
#include "plan/action.h"

typedef struct {
    const Cell *cell;
    const Varied *varied;
    const BuildChoice *build;
    size_t cell_index;
    size_t build_index;
    const Workload *workload;
    const DatasetSpec *spec;
    const Design *design; /* of --partition-by, or NULL */
    const Action *action; /* or NULL */
    int32_t parts; /* the value of :parts, or CELL_PARTS_UNKNOWN for the count that is found */
    int64_t rows;  /* the value of :rows, or 0 for none */
} Arm;

/* The settings from --set and --vary. */
Pairs arm_settings(const Arm *arm);

/* What an arm's tables turned out to have, for the variables that the user did not give. */
typedef struct {
    int32_t parts; /* or CELL_PARTS_UNKNOWN */
    int64_t scale; /* the rows of pgbench_branches, or 0 */
} FoundSizes;
#define NO_FOUND_SIZES ((FoundSizes){CELL_PARTS_UNKNOWN, 0})

/* The variables for its scripts. */
Pairs arm_variables(const Arm *arm, FoundSizes found);
/* Those, and under --partition-by its first :partition_table and :partition_key. */
Pairs arm_action_variables(const Arm *arm, FoundSizes found);
MUST_CHECK Program *arm_program(const Arm *arm, FoundSizes found, bool for_pgbench, Error *err);
/* Whether two arms run the same scripts, with the same variables, on tables from the same spec. */
bool arms_run_the_same(const Arm *a, const Arm *b);
/* Whether they send the same SQL: one workload, which reads no variable in which they differ. */
bool arms_send_the_same(const Arm *a, FoundSizes a_found, const Arm *b, FoundSizes b_found);

#endif
