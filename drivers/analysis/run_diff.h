/* How each cell's figure changed from one run to another. */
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
    Ratio change;     /* in the diff's metric */
    Ratio tps_change; /* whatever that is, for the CSV */
    /* A ratio that both runs took alike: one along their main axis, else over the baseline build.
     */
    const Ratio *ratio_before;
    const Ratio *ratio_after;
    Ratio gain; /* from one to the other */
} CellChange;

typedef struct {
    Analysis *before;
    Analysis *after;
    Metric metric; /* that both runs compared, or else one that any two runs have */
    Match *matches;
    size_t match_count;
    CellChange *cells; /* for each shared cell, one for each match */
    size_t cell_count;
    size_t shared_cells;
} RunDiff;

/* Fills in a diff that starts as {0}. */
MUST_CHECK bool run_diff_find(RunDiff *diff, const char *before, const char *after, Error *err);

#endif
