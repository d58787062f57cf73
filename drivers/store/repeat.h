/* The repeat/ folder of a run: SQL, scripts and commands that repeat it with stock tools alone. */
#ifndef PARTBENCH_STORE_REPEAT_H
#define PARTBENCH_STORE_REPEAT_H

#include "measure/run_state.h"

MUST_CHECK bool repeat_save(const RunState *fleet, const char *run_folder, Error *err);
/* Adds pgbench's options for a job, but for its time, with the scripts as they are in repeat/. */
void repeat_add_pgbench_options(const Inputs *inputs, const Job *job, int32_t threads, List *argv);
/* The caller's copy of any name, made fit for a file's. */
char *repeat_file_stem(const char *name);

#endif
