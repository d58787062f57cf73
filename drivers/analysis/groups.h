/* The cells that share a table or a panel: those that differ only on some axes. */
#ifndef PARTBENCH_ANALYSIS_GROUPS_H
#define PARTBENCH_ANALYSIS_GROUPS_H

#include "analysis/analysis.h"
#include "plan/cell_name.h"

/* Never empty, and in the order of the matrix, in which counts rise. */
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
/* Whether one folder, and so one host, measured all of it. */
bool group_has_one_host(const Group *group);
/* The most SQL commands that were timed in any of its results. */
size_t group_statement_count(const Analysis *analysis, const Group *group);

#endif
