/* What `partbench load` is asked to do. */
#ifndef PARTBENCH_CLI_LOAD_RUN_H
#define PARTBENCH_CLI_LOAD_RUN_H

#include <stdint.h>

#include "base/list.h"

typedef struct {
    List scripts;        /* FILE[@WEIGHT] or FILE@TPS/s, the built-in ones among them */
    const char *builtin; /* pgbench's title for one of those, or NULL when there is none */
    int64_t scale;       /* 0 when not given */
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
    int64_t max_tries; /* 0 for no limit */

    double progress_seconds;   /* 0 for no progress lines */
    char *log_prefix;          /* may be NULL */
    double sampling_rate;      /* 0 to log all */
    int64_t aggregate_seconds; /* 0 to log each transaction */

    bool no_vacuum;
    bool scheduled; /* by `rate`, or by the scripts' own */
    bool connect_each;
    bool continue_on_error;
    bool per_statement;
    bool failures_detailed;
    bool progress_timestamp;
    bool logged;
} LoadRun;

#endif
