/* Runs independent tasks on a few threads. */
#ifndef PARTBENCH_BASE_PARALLEL_H
#define PARTBENCH_BASE_PARALLEL_H

#include <stddef.h>
#include <stdint.h>

typedef void ParallelTask(void *context, size_t index);

/* Calls task(context, i) for each i below `count`, starting them in order, and waits for all. */
void parallel_run(size_t count, int32_t threads, ParallelTask *task, void *context);

#endif
