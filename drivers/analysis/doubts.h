/* Reasons not to trust a build's figures in a cell. */
#ifndef PARTBENCH_ANALYSIS_DOUBTS_H
#define PARTBENCH_ANALYSIS_DOUBTS_H

#include "analysis/figures.h"

/* A thread or a host that is busy for this share of the time has nothing more to give. */
#define DOUBT_SATURATION 0.9
/* A thread that shares a CPU with its backends never gets that far, but may outweigh them. */
#define DOUBT_DRIVER_MAJORITY 0.5

typedef enum {
    DOUBT_DRIVER,
    DOUBT_DRIVER_SHARE, /* never with DOUBT_DRIVER, whose name it shares */
    DOUBT_CHECKPOINT,
    DOUBT_AUTOVACUUM,
    DOUBT_FEW_TRANSACTIONS,
    DOUBT_ONE_ROUND,
    DOUBT_DRIFT,
    DOUBT_COLD,
    DOUBT_ROWS,
    /* The rest hold for a build in every cell. */
    DOUBT_ASSERTIONS,
    DOUBT_UNOPTIMISED,
    DOUBT_COUNT,
} Doubt;

typedef struct {
    bool has[DOUBT_COUNT];
} Doubts;

Doubts doubts_of_build(const Facts *manifest, const char *build);
/* Those of the build as well. A result that is not ok has no figures, and so no doubts. */
Doubts doubts_of(const Figures *figures, const Cell *cell, const Facts *manifest,
                 const char *build);
/* One word, for summary.csv. */
const char *doubt_name(Doubt doubt);
/* A clause, such as "a checkpoint began during timing". */
const char *doubt_clause(Doubt doubt);

#endif
