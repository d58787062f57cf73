/* `partbench load`: one plain run against a running server, summed up in pgbench's words. */
#ifndef PARTBENCH_CLI_LOAD_COMMAND_H
#define PARTBENCH_CLI_LOAD_COMMAND_H

#include <stdint.h>

#include "base/list.h"
#include "base/text.h"

typedef struct {
    List scripts; /* FILE[@WEIGHT] */
    Pairs defines;
    Pairs endpoint;
    const char *protocol;
    int32_t clients;
    int32_t threads;
    int64_t transactions; /* for each client; 0 to go by `seconds` */
    double seconds;
    double rate;             /* 0 for none */
    double latency_limit_ms; /* 0 for none */
    uint64_t seed;
    bool per_statement;
} LoadRun;

/* Adds the summary to `output`. *started tells whether a failure came after the load began. */
MUST_CHECK bool load_command_run(const LoadRun *run, Text *output, bool *started, Error *err);

#endif
