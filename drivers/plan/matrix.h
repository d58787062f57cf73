/* From options to cells. */
#ifndef PARTBENCH_PLAN_MATRIX_H
#define PARTBENCH_PLAN_MATRIX_H

#include "plan/build_choice.h"
#include "plan/cell.h"
#include "plan/designs.h"
#include "plan/probe_file.h"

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
    Designs designs; /* of --partition-by */
    int32_t most_parts;
    int32_t most_clients;
    /* In a review, and otherwise empty. They are the workloads, in the same order. */
    ProbeFiles probes;
} Matrix;

MUST_CHECK bool matrix_make(Matrix *matrix, const Config *config, const BuildChoices *builds,
                            const Survey *survey, Error *err);
/* NULL except in a review. */
const ProbeFile *matrix_probe(const Matrix *matrix, const Cell *cell);

#endif
