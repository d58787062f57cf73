/* Keeps a server within its memory limit. */
#ifndef PARTBENCH_SERVER_MEMORY_LIMIT_H
#define PARTBENCH_SERVER_MEMORY_LIMIT_H

#include "measure/run_state.h"

/* Starts as {fleet, server}. */
typedef struct {
    const RunState *fleet;
    const Server *server;
    int64_t counted_at;
    int64_t others; /* the private memory of all other processes, at that time */
} MemoryLimit;

/* Takes a MemoryLimit, and suits a Watch. Fails with ERROR_MEMORY. It is cheap far from the limit.
 */
MUST_CHECK bool memory_limit_check(void *context, Error *err);

#endif
