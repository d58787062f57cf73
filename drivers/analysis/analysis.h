/* One run, or the shards of one, with every figure and ratio worked out. */
#ifndef PARTBENCH_ANALYSIS_ANALYSIS_H
#define PARTBENCH_ANALYSIS_ANALYSIS_H

#include "analysis/warnings.h"
#include "plan/axis.h"
#include "plan/metric.h"
#include "stats/verdict.h"

typedef struct CellAnalysis CellAnalysis;

/* An arm's figure over its baseline's. The estimate's value is NAN when there is none. */
typedef struct {
    const CellAnalysis *point;
    size_t build;
    Axis axis;
    const CellAnalysis *baseline; /* the same cell, when the axis is the build */
    Metric metric;
    bool repeated; /* another scheme has the same one, of the plain table that they share */
    bool paired;   /* false when the two did not take turns, as in format version 1 */
    Estimate estimate;
    Interval interval;
    Verdict verdict;
    const char *withheld; /* the warning that keeps the verdict from saying more, or NULL */
    bool gated;           /* whether a gate judges it */
    bool too_slow;
    bool may_be_layout; /* a small change between programs that each ran in one code layout */
} Ratio;

typedef struct {
    Figures figures;
    Warnings warnings;
    const Ratio *ratios; /* its own, among the analysis's */
    size_t ratio_count;
} ArmAnalysis;

/* A cell whose comparison is finished. */
struct CellAnalysis {
    const Cell *cell;
    const Record *record; /* where it was measured; nothing is divided across records */
    ArmAnalysis *arms;    /* one for each build */
};

typedef struct {
    Record **records;
    size_t record_count;
    const Facts *manifest; /* the first record's */
    const List *builds;
    Sampling sampling;
    Metric metric;        /* that the gate judges */
    uint32_t shown;       /* a bit for each metric whose ratios a report prints */
    double margin;        /* of `same`, as a share */
    double gate;          /* percent, or NAN */
    CellAnalysis *points; /* in the order of the matrix */
    Cell *cells;          /* theirs, side by side */
    size_t point_count;
    Axes varying;   /* on which the points differ */
    Axes dependent; /* whose values follow from the other axes' */
    bool tied;      /* as a plan's designs are */
    ComparedAxes axes;
    Ratio *ratios; /* arm by arm: those that are shown, and always those of tps */
    size_t ratio_count;
    size_t too_slow;
    size_t unjudged;  /* of the gate's ratios, those that have no interval or no verdict */
    bool lacks_rows;  /* some raw file does, so no gate passes */
    List missing;     /* cells, in words */
    List doubled;     /* cells that several folders hold; the first one counts */
    size_t elsewhere; /* cells that a lone shard leaves to the others */
    List warnings;
} Analysis;

/* A fact of the manifest about the whole run, or "". */
const char *analysis_fact(const Analysis *analysis, const char *name);
/* The text of an SQL command, counted from 0, that a build runs in a workload, or "". */
const char *analysis_statement(const Analysis *analysis, const char *workload, size_t build,
                               size_t statement);
bool analysis_varies(const Analysis *analysis, Axis axis);
bool analysis_compares(const Analysis *analysis, Axis axis);
bool analysis_shows(const Analysis *analysis, Metric metric);
/* The run's own metric for 0, then the others that are shown, and then METRIC_NONE. */
Metric analysis_shown_metric(const Analysis *analysis, size_t index);
/* The name for an axis, as the run's --compare gave it. */
char *analysis_axis_name(const Analysis *analysis, Axis axis);

/* Never NULL: where there is no such ratio, its value is NAN. */
const Ratio *arm_ratio(const ArmAnalysis *arm, Axis axis, Metric metric);
bool ratio_is_a_change(const Ratio *ratio);
/* Both are turned, where the metric is a cost, so that above 1 is better. */
Estimate ratio_gain(const Ratio *ratio);
Interval ratio_gain_interval(const Ratio *ratio);
const ArmAnalysis *ratio_arm(const Ratio *ratio);
const ArmAnalysis *ratio_baseline_arm(const Ratio *ratio);
/* The value on the axis that the arm is set against, such as "0" or "master".
 */
char *ratio_baseline_value(const Analysis *analysis, const Ratio *ratio);

#endif
