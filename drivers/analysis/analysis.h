/* One run, or the shards of one, with every figure and comparison worked out. */
#ifndef PARTBENCH_ANALYSIS_ANALYSIS_H
#define PARTBENCH_ANALYSIS_ANALYSIS_H

#include "analysis/warnings.h"
#include "analysis/figures.h"
#include "stats/verdict.h"

/* The axes that a table can run along. */
typedef enum { AXIS_PARTS, AXIS_CLIENTS, AXIS_SETTINGS, AXIS_WORKLOAD, AXIS_COUNT } Axis;

/* The estimate's value is NAN when there is nothing to compare. */
typedef struct {
    Estimate estimate;
    Interval interval;
    Verdict verdict;
} Ratio;

/* One build in one cell. */
typedef struct {
    Figures figures;
    Warnings warnings;
    Ratio ratio;             /* over the baseline */
    Ratio along[AXIS_COUNT]; /* over the same build in the first cell along that axis */
    bool too_slow;           /* for the gate */
} ArmAnalysis;

/* A cell in which every build has an outcome. */
typedef struct {
    const Cell *cell;
    const Record *record; /* where it was measured; nothing is divided across records */
    ArmAnalysis *arms;    /* one for each build */
} CellAnalysis;

typedef struct {
    Record **records;
    size_t record_count;
    const Facts *manifest; /* the first record's */
    const List *builds;
    Sampling sampling;
    double margin;        /* of `same`, as a share */
    double gate;          /* percent, or NAN */
    CellAnalysis *points; /* in the order of the matrix */
    size_t point_count;
    bool varies[AXIS_COUNT]; /* whether the points differ on an axis */
    bool protocols_differ;
    bool storage_differs;
    size_t too_slow;
    size_t unjudged;  /* ratios over the baseline that have no interval */
    List missing;     /* cells, in words */
    List doubled;     /* cells that several folders hold; the first one counts */
    size_t elsewhere; /* cells that a lone shard leaves to the others */
    List warnings;
} Analysis;

/* `gate` is the percentage of --fail-if-slower, or NAN for the run's own, if it had one. */
MUST_CHECK Analysis *analysis_read(const List *folders, double gate, Error *err);
void analysis_free(Analysis *analysis);
/* A fact of the manifest about the whole run, or "". */
const char *analysis_fact(const Analysis *analysis, const char *name);
/* The text of a workload's SQL command, counted from 0, or "". */
const char *analysis_statement(const Analysis *analysis, const char *workload, size_t statement);
/* Gives each estimate its interval and its verdict, corrected for all of them together. */
void analysis_judge(Ratio *const *comparisons, size_t count, Sampling sampling, double margin);

#endif
