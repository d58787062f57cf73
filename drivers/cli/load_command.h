/* `partbench load`: one plain run against a running server, summed up in pgbench's words. */
#ifndef PARTBENCH_CLI_LOAD_COMMAND_H
#define PARTBENCH_CLI_LOAD_COMMAND_H

#include "base/text.h"
#include "cli/load_run.h"

/* Adds the summary to `output`. *started tells whether a failure came after the load began. */
MUST_CHECK bool load_command_run(const LoadRun *run, Text *output, bool *started, Error *err);

#endif
