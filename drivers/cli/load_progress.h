/* The lines of `partbench load -P`, in pgbench's format. */
#ifndef PARTBENCH_CLI_LOAD_PROGRESS_H
#define PARTBENCH_CLI_LOAD_PROGRESS_H

#include "cli/load_run.h"
#include "load/phase.h"

typedef struct LoadProgress LoadProgress;

/* Its time starts now. */
LoadProgress *load_progress_new(const LoadRun *run);
void load_progress_free(LoadProgress *progress);
/* All threads may call it at once. */
void load_progress_add(LoadProgress *progress, const TransactionEnd *end);
/* Prints a line on standard error, if one is due. */
void load_progress_report(LoadProgress *progress);

#endif
