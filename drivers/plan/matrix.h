/* From options to cells. */
#ifndef PARTBENCH_PLAN_MATRIX_H
#define PARTBENCH_PLAN_MATRIX_H

#include "plan/build_choice.h"
#include "plan/cell.h"

/* A cell's values on the --vary axes. */
typedef struct {
    Pairs settings;
    Pairs variables;
} Varied;

typedef struct {
    Cell *cells;    /* partitions and clients rise, and change fastest */
    Varied *varied; /* one for each cell */
    size_t count;
    /* Each name in the cells, with what the user typed for it. --script's workload has "". */
    Pairs workloads;
    Pairs schemes;
    int32_t most_parts;
    int32_t most_clients;
} Matrix;

/* Free it after a failure too. */
MUST_CHECK bool matrix_make(Matrix *matrix, const Config *config, const BuildChoices *builds,
                            Error *err);
void matrix_free(Matrix *matrix);

#endif
