/* An arm: one build in one cell, with the tables, scripts and variables that it gets there. */
#ifndef PARTBENCH_PLAN_ARM_H
#define PARTBENCH_PLAN_ARM_H

#include "dataset/spec.h"
#include "plan/matrix.h"
#include "plan/workload.h"

typedef struct {
    const Cell *cell;
    const Varied *varied;
    const BuildChoice *build;
    size_t cell_index;
    size_t build_index;
    const Workload *workload;
    const DatasetSpec *spec;
    int32_t parts; /* the value of :parts, or CELL_PARTS_UNKNOWN for the count that is found */
    int64_t rows;  /* the value of :rows, or 0 for none */
} Arm;

/* The arms of a matrix, and the files that they point to. */
typedef struct {
    Arm *items; /* cell by cell, and within a cell build by build */
    size_t count;
    Workload **workloads;
    size_t workload_count;
    DatasetSpec **specs; /* no two alike */
    size_t spec_count;
} Arms;

/* Reads and checks every script and schema. Free the arms after a failure too. */
MUST_CHECK bool arms_make(Arms *arms, const Matrix *matrix, const BuildChoices *builds,
                          bool for_pgbench, List *warnings, Error *err);
void arms_free(Arms *arms);

/* The caller's settings from --set and --vary. */
Pairs arm_settings(const Arm *arm);
/* The caller's variables for its scripts. `found_parts` is what its tables turned out to have. */
Pairs arm_variables(const Arm *arm, int32_t found_parts);
MUST_CHECK Program *arm_program(const Arm *arm, int32_t found_parts, bool for_pgbench, Error *err);
/* Whether two arms run the same scripts, with the same variables, on tables from the same spec. */
bool arms_run_the_same(const Arm *a, const Arm *b);

#endif
