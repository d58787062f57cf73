/* Reasons not to trust a build's figures in a cell. */
#ifndef PARTBENCH_ANALYSIS_WARNINGS_H
#define PARTBENCH_ANALYSIS_WARNINGS_H

#include "analysis/figures.h"

/* A thread or a host that is busy for this share of the time has nothing more to give. */
#define WARNING_SATURATION 0.9
/* A thread that shares a CPU with its backends never gets that far, but may outweigh them. */
#define WARNING_DRIVER_MAJORITY 0.5
#define WARNING_FAILED_SHARE 0.01

typedef enum {
    WARNING_DRIVER,
    WARNING_DRIVER_SHARE, /* never with WARNING_DRIVER, whose name it shares */
    WARNING_CHECKPOINT,
    WARNING_AUTOVACUUM,
    WARNING_FEW_TRANSACTIONS,
    WARNING_ONE_ROUND,
    WARNING_DRIFT,
    WARNING_COLD,
    WARNING_FAILED_TRANSACTIONS,
    WARNING_PAUSED,
    WARNING_ANSWERS,
    WARNING_DESIGN_ANSWERS, /* never with WARNING_ANSWERS, whose name it shares */
    WARNING_ACTION_ROWS,
    WARNING_NO_WORK,
    WARNING_POLICY,
    WARNING_COLLATION,
    WARNING_RATE,
    WARNING_SKIPPED_TRANSACTIONS,
    WARNING_ACTION_GAVE_UP,
    WARNING_SHORT_ROUND,
    WARNING_NETWORK,
    /* The rest hold for a build in every cell. */
    WARNING_ASSERTIONS,
    WARNING_UNOPTIMISED,
    WARNING_COUNT,
} Warning;

typedef struct {
    bool has[WARNING_COUNT];
} Warnings;

Warnings warnings_of_build(const Facts *manifest, const char *build);
/* Those of the build as well. A result that is not ok has no figures, and so no warnings. */
Warnings warnings_of(const Figures *figures, const Cell *cell, const Facts *manifest,
                     const char *build);
/*
 * Whether two arms that took turns drifted so differently that it could turn `ratio`, their ratio.
 * What they drift in common cancels.
 */
bool warnings_drift_can_turn(const Result *baseline, const Result *arm, double ratio);
/* One word, for summary.csv. */
const char *warning_name(Warning warning);
/* A clause, such as "a checkpoint began during timing". */
const char *warning_clause(Warning warning);

#endif
