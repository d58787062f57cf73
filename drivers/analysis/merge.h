/* Puts the shards of a run together. */
#ifndef PARTBENCH_ANALYSIS_MERGE_H
#define PARTBENCH_ANALYSIS_MERGE_H

#include "analysis/analysis.h"

/*
 * Fills in an empty analysis's records, warnings and lists of cells, and its points but for their
 * arms. Folders that do not belong together are an ERROR_INPUT.
 */
MUST_CHECK bool merge_folders(Analysis *analysis, const List *folders, Error *err);

#endif
