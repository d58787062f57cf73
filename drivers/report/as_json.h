/* The ratios as the list that github-action-benchmark reads as customBiggerIsBetter. */
#ifndef PARTBENCH_REPORT_AS_JSON_H
#define PARTBENCH_REPORT_AS_JSON_H

#include "analysis/analysis.h"

/* The text. */
char *analysis_as_json(const Analysis *analysis);

#endif
