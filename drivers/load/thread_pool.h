/*
 * The driver's threads. The same threads serve every arm in turn, so that no arm has a luckier
 * driver than another.
 */
#ifndef PARTBENCH_LOAD_THREAD_POOL_H
#define PARTBENCH_LOAD_THREAD_POOL_H

#include <stdatomic.h>

#include "base/cpus.h"

typedef struct ThreadPool ThreadPool;

/* Called every `interval` ns on the thread that waits for the load. False ends it with the error.
 */
typedef struct {
    bool (*check)(void *context, Error *err);
    void *context;
    int64_t interval;
} Monitor;

/* How one thread learns that its task is cancelled: the flag is set, then `fd` is readable. */
typedef struct {
    const atomic_bool *requested;
    int fd;
} Cancellation;

typedef void ThreadTask(void *context, int32_t thread);

/* Thread i keeps to cpus_pick(cpus, i). An empty set leaves them where the system puts them. */
MUST_CHECK ThreadPool *thread_pool_new(int32_t threads, const Cpus *cpus, Error *err);
void thread_pool_free(ThreadPool *pool);
int32_t thread_pool_size(const ThreadPool *pool);
Cancellation thread_pool_cancellation(const ThreadPool *pool, int32_t thread);

/* Runs the task on every thread, and waits for them all. Fails if it was cancelled. */
MUST_CHECK bool thread_pool_run(ThreadPool *pool, ThreadTask *task, void *context,
                                const Monitor *monitor, Error *err);
/* Any thread may call it. Only the first call of a run counts, and that one gives true. */
bool thread_pool_cancel(ThreadPool *pool, const Error *why);

#endif
