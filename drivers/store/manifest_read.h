/* Looks up what a manifest says about the scripts that one build runs in a workload. */
#ifndef PARTBENCH_STORE_MANIFEST_READ_H
#define PARTBENCH_STORE_MANIFEST_READ_H

#include "replay/omission.h"
#include "store/facts.h"

/* Of the kind "statement", "script" or "rate", counted from 0. NULL when there is no such. */
const char *manifest_workload_fact(const Facts *manifest, const char *kind, const char *workload,
                                   const char *build, size_t index);
/* Transactions a second, of all scripts together, or 0 without a rate. */
double manifest_planned_rate(const Facts *manifest, const char *workload, const char *build);
bool manifest_is_of_review(const Facts *manifest);
bool manifest_review_has_ended(const Facts *manifest);
/* Of a log's statements, how many came to each end. All are 0 without --workload-from. */
void manifest_log_counts(const Facts *manifest, int64_t statements[OMISSION_COUNT]);

#endif
