/* From raw files to an analysis. */
#ifndef PARTBENCH_ANALYSIS_ANALYSIS_READ_H
#define PARTBENCH_ANALYSIS_ANALYSIS_READ_H

#include "analysis/analysis.h"

/*
 * `gate` is the percentage of --fail-if-slower, and `shape` is --shape. With NAN and NULL they are
 * the run's own, if it had any.
 */
MUST_CHECK Analysis *analysis_read(const List *folders, double gate, const char *shape, Error *err);

#endif
