/* Sentences that say what was measured, and never why. Every `char *` is the caller's. */
#ifndef PARTBENCH_REPORT_FINDINGS_H
#define PARTBENCH_REPORT_FINDINGS_H

#include "analysis/groups.h"
#include "report/table.h"

/*
 * How the evidence differs: among the builds in the last cell that they all finished, or, for one
 * build, between the first cell and the last. "" when there is nothing to tell.
 */
char *findings_describe(const Analysis *analysis, const Group *group, Axis axis);
/* The functions that lead each side's profile, side by side. Empty without profiles. */
Table findings_profile(const Analysis *analysis, const CellAnalysis *point, size_t rows);
/* The cell that findings_describe() ends on, or NULL. */
const CellAnalysis *findings_focus(const Analysis *analysis, const Group *group);

#endif
