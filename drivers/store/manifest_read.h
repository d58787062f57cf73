/* Looks up what a manifest says about the scripts that one build runs in a workload. */
#ifndef PARTBENCH_STORE_MANIFEST_READ_H
#define PARTBENCH_STORE_MANIFEST_READ_H

#include "store/facts.h"

/* Of the kind "statement", "script" or "rate", counted from 0. NULL when there is no such. */
const char *manifest_workload_fact(const Facts *manifest, const char *kind, const char *workload,
                                   const char *build, size_t index);
/* Transactions a second, of all scripts together, or 0 without a rate. */
double manifest_planned_rate(const Facts *manifest, const char *workload, const char *build);

#endif
