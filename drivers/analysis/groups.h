/* The cells that share a table or a panel: those that differ only on some axes. */
#ifndef PARTBENCH_ANALYSIS_GROUPS_H
#define PARTBENCH_ANALYSIS_GROUPS_H

#include "analysis/analysis.h"

/* A set of axes. */
typedef uint32_t Axes;
#define AXES_OF(axis) (UINT32_C(1) << (axis))

/* Never empty. Counts rise; other values keep the order of the matrix. */
typedef struct {
    const CellAnalysis **points;
    size_t count;
} Group;

/* In the order of the matrix. */
typedef struct {
    Group *items;
    size_t count;
} Groups;

Groups groups_along(const Analysis *analysis, Axes axes);
void groups_free(Groups *groups);
/* Whether one folder, and so one host, measured all of it. */
bool group_has_one_host(const Group *group);
/* The caller's sentence on which shard measured which cell, or "" when one measured all. */
char *group_describe_shards(const Group *group, Axis axis);
/* The most SQL commands that were timed in any of its results. */
size_t group_statement_count(const Analysis *analysis, const Group *group);

/* The caller's string: a cell in words, without the axes in `without`. */
char *cell_name(const Cell *cell, Axes without);
/* The same, also without a protocol or a storage that all of the analysis's cells share. */
char *cell_short_name(const Analysis *analysis, const Cell *cell, Axes without);
/* "partitions", "clients", "settings" or "workload". */
const char *axis_name(Axis axis);
/* The caller's strings: a cell's place on an axis, as "100" and as "100 partitions". */
char *axis_value(const Cell *cell, Axis axis);
char *axis_phrase(const Cell *cell, Axis axis);

#endif
