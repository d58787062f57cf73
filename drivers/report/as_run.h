/* A manifest, completed with what only the arms' evidence and the workloads tell of each build. */
#ifndef PARTBENCH_REPORT_AS_RUN_H
#define PARTBENCH_REPORT_AS_RUN_H

#include "analysis/analysis.h"

/*
 * A copy of the manifest. A build's `setting` is the one that its arms ran with, and its
 * facts `scripts` and `scripts_digest` name and identify the scripts of all its workloads.
 */
Facts as_run_facts(const Analysis *analysis);
/* Whether such a setting's value is the words "varies by cell", with the values if all are known.
 */
bool as_run_varies(const char *value);

#endif
