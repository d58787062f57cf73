/* A review's search: screens the probes, confirms the furthest, and follows those along the counts.
 */
#ifndef PARTBENCH_REVIEW_SEARCH_H
#define PARTBENCH_REVIEW_SEARCH_H

#include "plan/plan.h"
#include "store/record.h"

/* As run_measure(), but only the cells that it chooses are measured, and listed in the files. */
MUST_CHECK bool search_measure(const Plan *plan, const char *folder, const Record *saved,
                               bool *opened, Error *err);

#endif
