/*
 * The driver's threads. The same threads serve every build in turn, so that no build has a luckier
 * driver than another.
 */
#ifndef PARTBENCH_LOAD_THREAD_POOL_H
#define PARTBENCH_LOAD_THREAD_POOL_H

#include "base/cpus.h"
#include "load/thread_state.h"

typedef struct ThreadPool ThreadPool;

/* Thread i keeps to cpus_pick(cpus, i). An empty set leaves them where the system puts them. */
MUST_CHECK ThreadPool *thread_pool_new(int32_t threads, const Cpus *cpus, Error *err);
void thread_pool_free(ThreadPool *pool);
int32_t thread_pool_size(const ThreadPool *pool);
/* What thread_state_new() needs for a thread of that thread. */
int thread_pool_alarm(const ThreadPool *pool, int32_t thread);

/* Called on the waiting thread while work lasts. False fails that party with the error. */
typedef struct {
    bool (*look)(void *context, Error *err);
    void *context;
    int64_t interval;
} Watch;

/* One server's part in a relay. */
typedef struct {
    ThreadState *const *threads; /* one for each thread */
    int32_t clients;
    Watch watch;
    PhaseTotals totals; /* of all its turns; starts at zero */
} Party;

/* Each turn is the index of the party that then works one phase. */
typedef struct {
    const Phase *phase;
    const size_t *turns;
    size_t turn_count;
} Relay;

/*
 * The threads go from one turn to the next by themselves, since waking an idle CPU can take longer
 * than a slice. The first party to fail is put in *culprit, and ends the relay for all, since its
 * server may go on working through the others' turns. No thread is of any use after that.
 */
MUST_CHECK bool thread_pool_work(ThreadPool *pool, Party *parties, size_t party_count,
                                 const Relay *relay, size_t *culprit, Error *err);

#endif
