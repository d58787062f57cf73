/* The files of `partbench load -l`, one for each thread, with pgbench's names and formats. */
#ifndef PARTBENCH_CLI_LOAD_LOG_H
#define PARTBENCH_CLI_LOAD_LOG_H

#include "cli/load_run.h"
#include "load/phase.h"

typedef struct LoadLog LoadLog;

MUST_CHECK LoadLog *load_log_open(const LoadRun *run, Error *err);
/* All threads may call it at once. */
void load_log_add(LoadLog *log, const TransactionEnd *end);
/* Frees it. Fails if any line was lost. As in pgbench, an unfinished interval gets no line. */
MUST_CHECK bool load_log_close(LoadLog *log, Error *err);

#endif
