/* Sentences that say what was measured, and never why. */
#ifndef PARTBENCH_REPORT_FINDINGS_H
#define PARTBENCH_REPORT_FINDINGS_H

#include "analysis/groups.h"
#include "report/table.h"

/* How the evidence of a ratio's two arms differs, after a space, or "". */
char *findings_of_change(const Ratio *ratio);
/* The largest of the costs that a warm-up hides, where they are far above a warm one's, or "". */
char *findings_that_stand_out(const Analysis *analysis);
/* The functions that lead each build's profile, side by side. Empty without profiles. */
Table findings_profile(const Analysis *analysis, const CellAnalysis *point, size_t rows);

#endif
