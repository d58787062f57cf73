/* How each cell's speed changed from one run to another. */
#ifndef PARTBENCH_ANALYSIS_RUN_DIFF_H
#define PARTBENCH_ANALYSIS_RUN_DIFF_H

#include "analysis/analysis.h"

/* A build of the earlier run, and the one that it is compared with. */
typedef struct {
    size_t before;
    size_t after;
} Match;

/* One build in a cell that both runs finished. */
typedef struct {
    const Cell *cell;
    Match match;
    const ArmAnalysis *before;
    const ArmAnalysis *after;
    Ratio change; /* of the tps */
    /* A ratio that both runs took alike: one along their main axis, else over the baseline build.
     */
    const Ratio *ratio_before;
    const Ratio *ratio_after;
    Ratio gain; /* from one to the other */
} CellChange;

typedef struct {
    Analysis *before;
    Analysis *after;
    Match *matches;
    size_t match_count;
    CellChange *cells; /* for each shared cell, one for each match */
    size_t cell_count;
    size_t shared_cells;
} RunDiff;

/* Fills in a diff that starts as {0}, and that must be freed even on failure. */
MUST_CHECK bool run_diff_find(RunDiff *diff, const char *before, const char *after, Error *err);
void run_diff_free(RunDiff *diff);

#endif
