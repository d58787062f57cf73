/* From options to cells. */
#ifndef PARTBENCH_PLAN_MATRIX_H
#define PARTBENCH_PLAN_MATRIX_H

#include "plan/cell.h"
#include "plan/config.h"

/* The partition count of a setup file that was given none: known once its tables are built. */
#define MATRIX_PARTS_UNKNOWN (-1)

typedef struct {
    Cell cell;
    Pairs settings; /* its values on the --vary axes */
    int32_t shard;  /* from 1 */
} MatrixCell;

typedef struct {
    MatrixCell *cells; /* partitions and clients rise, and change fastest */
    size_t count;
    /* Each name in the cells, with what the user typed for it. --script's workload has "". */
    Pairs workloads;
    Pairs schemes;
    int32_t shard; /* ours */
    int32_t most_parts;
    int32_t most_clients;
} Matrix;

/* Free it after a failure too. */
MUST_CHECK bool matrix_make(Matrix *matrix, const Config *config, Error *err);
void matrix_free(Matrix *matrix);

/* Whether `larger` is `cell` with no fewer partitions and no fewer clients. */
bool matrix_is_no_smaller(const Cell *larger, const Cell *cell);

#endif
