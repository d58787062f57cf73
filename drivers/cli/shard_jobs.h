/* Runs a run's shards on other hosts with GNU parallel, and brings their folders back. */
#ifndef PARTBENCH_CLI_SHARD_JOBS_H
#define PARTBENCH_CLI_SHARD_JOBS_H

#include <stdint.h>

#include "base/list.h"

typedef struct {
    const List *logins;
    int64_t count;
    const char *program;   /* on the hosts */
    const List *arguments; /* of its `run` */
    const char *out;       /* shard I comes back to OUT/shard-I as soon as it ends */
} ShardJobs;

typedef struct {
    List folders; /* that came back with samples, in the order of the shards */
    bool all_succeeded;
} ShardResults;

MUST_CHECK bool shard_jobs_check_parallel(Error *err);
/* A shard that fails is named on standard error. Neither that nor a signal is an error here. */
MUST_CHECK bool shard_jobs_run(const ShardJobs *jobs, ShardResults *results, Error *err);

#endif
