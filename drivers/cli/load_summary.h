/* The summary of `partbench load`, in pgbench's words. */
#ifndef PARTBENCH_CLI_LOAD_SUMMARY_H
#define PARTBENCH_CLI_LOAD_SUMMARY_H

#include "cli/load_run.h"
#include "cli/load_tables.h"
#include "lang/program.h"
#include "load/phase.h"
#include "store/sample.h"

typedef struct {
    const char *title; /* of the script or scripts */
    const char *scale;
    LoadTables tables;
    PhaseTotals totals;
    Latencies latencies;
    int64_t connecting; /* ns, before the load began */
} LoadResult;

void load_summary_add(const LoadRun *run, const Program *program, const LoadResult *result,
                      Text *output);

#endif
