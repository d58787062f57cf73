/* The tables of a report, in the shapes that the threads used. */
#ifndef PARTBENCH_REPORT_SHAPES_H
#define PARTBENCH_REPORT_SHAPES_H

#include "analysis/groups.h"
#include "report/published.h"
#include "report/table.h"

typedef enum { SHAPE_BUILDS, SHAPE_CLIENTS, SHAPE_LATENCY, SHAPE_DEADLOCKS } Shape;

/* How one report shows its analysis. */
typedef struct {
    const Analysis *analysis;
    const Published *published;
    Shape shape;
    Axis axis;      /* what each table runs along */
    Metric metric;  /* that a table shows */
    bool deadlocks; /* whether the tables count them */
} View;

/* `shape` is a name, or NULL to follow the manifest or the matrix. */
MUST_CHECK bool shape_choose(const Analysis *analysis, const Published *published,
                             const char *shape, View *view, Error *err);
/* Each build's figure and the ratios. Adds what its marks and its ratios stand for to `notes`. */
Table shape_tps_table(const View *view, const Group *group, List *notes);
/* The same in two halves, with a row for each cell: tps and deadlocks, then the ratios. */
Table shape_counts_table(const View *view, const Group *group);
Table shape_ratios_table(const View *view, const Group *group, List *notes);
/* One build's tps, its latencies, and each statement's mean. */
Table shape_latency_table(const View *view, const Group *group, size_t build);
/* One build's figure along the view's axis, against the first value. */
Table shape_across_table(const View *view, const Group *group, size_t build);
/* A row for each scheme and count, and a column for each workload, against the first count. */
Table shape_designs_table(const View *view, const Group *group, size_t build);
/* The groups, one for each table. With `schemes`, a table has them side by side. */
Groups shape_groups(const View *view, bool *schemes);

#endif
