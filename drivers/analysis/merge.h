/* Puts the shards of a run together. */
#ifndef PARTBENCH_ANALYSIS_MERGE_H
#define PARTBENCH_ANALYSIS_MERGE_H

#include "analysis/study.h"

/*
 * Fills in an empty study's records, warnings and lists of cells, and its points but for their
 * outcomes. Folders that do not belong together are an ERROR_INPUT.
 */
MUST_CHECK bool merge_folders(Study *study, const List *folders, Error *err);

#endif
