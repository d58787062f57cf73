/* The axes of a matrix: what a table can run along, and what a ratio can be taken along. */
#ifndef PARTBENCH_PLAN_AXIS_H
#define PARTBENCH_PLAN_AXIS_H

#include <stddef.h>

#include "base/list.h"
#include "plan/cell.h"

/* A set of axes. */
typedef uint64_t Axes;
#define AXES_OF(axis) (UINT64_C(1) << (axis))

#define DESIGN_AXES (AXES_OF(AXIS_SCHEME) | AXES_OF(AXIS_PARTS))

/* `tied` tells that designs are one list, so that a scheme and a count vary only together. */
Axes axes_with_tied(Axes axes, bool tied);
/* Whether two cells differ in nothing but their designs. */
bool cells_are_rivals(const Cell *a, const Cell *b);

/* Every cell of a run has the same axes, so any of them answers these. */
Axis axis_count(const Cell *cell);
/* The axis that --compare calls `name`, or AXIS_NONE. A variable's colon may be left out. */
Axis axis_find(const Cell *cell, const char *name);
/* The name for it, as --compare takes it: "parts", "work_mem", ":rows". */
char *axis_option_name(const Cell *cell, Axis axis);

/* A cell's place on an axis, as "100", "hash" or "work_mem=4MB". */
char *axis_value(const Cell *cell, Axis axis);
/* The same without the name of a single setting or variable: "4MB". */
char *axis_bare_value(const Cell *cell, Axis axis);

/* A copy of a cell, with 0 or "" on those axes. */
Cell cell_without(const Cell *cell, Axes axes);
/* The array: for each cell, the first one that differs from it only on `axes`. */
size_t *axis_first_cells(const Cell *cells, size_t count, Axes axes);

/* What a run's ratios are taken along. */
typedef struct {
    Axes all;
    Axes main;      /* those that a gate judges */
    Axis of_tables; /* what its tables run along */
} ComparedAxes;

typedef struct {
    const Cell *cells;
    size_t cell_count;
    size_t build_count;
    Axes dependent; /* axes whose values follow from the others, such as a setup's own count */
    bool tied;
    const char *shape; /* --shape, or NULL */
    const List *names; /* --compare, which may be empty */
} AxisRequest;

/* Builds are always compared. A name that is no axis, or one with a single value, is refused. */
MUST_CHECK bool axes_choose(const AxisRequest *request, ComparedAxes *axes, Error *err);
/* The axes on which the cells differ. */
Axes axes_varying(const AxisRequest *request);

#endif
