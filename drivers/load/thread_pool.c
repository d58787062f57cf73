#include "load/thread_pool.h"

#include <fcntl.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"

typedef struct {
    ThreadPool *pool;
    pthread_t thread;
    int alarm[2];
    bool has_work;
    PhaseTotals *totals; /* for each party */
} Worker;

struct ThreadPool {
    Worker *workers;
    int32_t size;
    Cpus cpus;
    pthread_mutex_t lock; /* guards all below, and each worker's has_work */
    pthread_cond_t work_posted;
    pthread_cond_t work_done;
    Party *parties;
    const Relay *relay;
    TurnCounts *counts; /* for each turn */
    atomic_bool abandoned;
    size_t culprit;
    Error failure;
    int32_t busy;
    bool closing;
};

static void abandon(ThreadPool *pool, size_t culprit, const Error *why)
{
    pthread_mutex_lock(&pool->lock);
    if (!pool->abandoned) {
        pool->culprit = culprit;
        pool->failure = *why;
        pool->abandoned = true;
        for (int32_t i = 0; i < pool->size; i++) {
            if (write(pool->workers[i].alarm[1], "!", 1) < 0)
                continue; /* a full pipe wakes its thread too */
        }
    }
    pthread_mutex_unlock(&pool->lock);
}

static void take_turns(Worker *worker)
{
    ThreadPool *pool = worker->pool;
    const Relay *relay = pool->relay;
    Error err;
    for (size_t turn = 0; turn < relay->turn_count && !pool->abandoned; turn++) {
        const size_t index = relay->turns[turn];
        const Party *party = &pool->parties[index];
        const PhaseSignals signals = {&pool->abandoned, &pool->counts[turn], party->clients};
        if (!thread_state_work(party->threads[worker - pool->workers], relay->phase, &signals,
                               &worker->totals[index], &err))
            abandon(pool, index, &err);
    }
}

static void *serve(void *argument)
{
    Worker *worker = argument;
    ThreadPool *pool = worker->pool;
    Error err;
    const Cpus own = cpus_pick(&pool->cpus, (int32_t)(worker - pool->workers));
    const bool pinned = cpus_pin(0, &own, &err);
    if (cpus_count(&own) > 0)
        cpus_wait_turns(0);
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (!worker->has_work) {
            pthread_cond_wait(&pool->work_posted, &pool->lock);
            continue;
        }
        pthread_mutex_unlock(&pool->lock);
        if (!pinned)
            abandon(pool, 0, &err);
        take_turns(worker);
        pthread_mutex_lock(&pool->lock);
        worker->has_work = false;
        if (--pool->busy == 0)
            pthread_cond_signal(&pool->work_done);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static bool hire(ThreadPool *pool, Worker *worker, Error *err)
{
    worker->pool = pool;
    if (pipe(worker->alarm) != 0)
        return FAIL_ERRNO(err, "could not create a pipe");
    for (size_t i = 0; i < 2; i++) {
        fcntl(worker->alarm[i], F_SETFD, FD_CLOEXEC);
        fcntl(worker->alarm[i], F_SETFL, O_NONBLOCK);
    }
    if (pthread_create(&worker->thread, NULL, serve, worker) == 0)
        return true;
    close(worker->alarm[0]);
    close(worker->alarm[1]);
    return FAIL_HINT(err, ERROR_SYSTEM, "Lower --threads.", "could not start a driver thread");
}

ThreadPool *thread_pool_new(int32_t threads, const Cpus *cpus, Error *err)
{
    ThreadPool *pool = mem_alloc(1, sizeof *pool);
    pool->workers = mem_alloc((size_t)threads, sizeof *pool->workers);
    pool->cpus = *cpus;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_posted, NULL);
    pthread_cond_init(&pool->work_done, NULL);
    for (; pool->size < threads; pool->size++) {
        if (!hire(pool, &pool->workers[pool->size], err)) {
            thread_pool_free(pool);
            return NULL;
        }
    }
    return pool;
}

void thread_pool_free(ThreadPool *pool)
{
    if (pool == NULL)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->work_posted);
    pthread_mutex_unlock(&pool->lock);
    for (int32_t i = 0; i < pool->size; i++) {
        pthread_join(pool->workers[i].thread, NULL);
        close(pool->workers[i].alarm[0]);
        close(pool->workers[i].alarm[1]);
    }
    pthread_cond_destroy(&pool->work_done);
    pthread_cond_destroy(&pool->work_posted);
    pthread_mutex_destroy(&pool->lock);
    free(pool->workers);
    free(pool);
}

int32_t thread_pool_size(const ThreadPool *pool)
{
    return pool->size;
}

int thread_pool_alarm(const ThreadPool *pool, int32_t thread)
{
    return pool->workers[thread].alarm[0];
}

static bool is_done_within(ThreadPool *pool, int64_t patience)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    const int64_t nanoseconds = until.tv_nsec + patience;
    until.tv_sec += nanoseconds / NS_PER_S;
    until.tv_nsec = nanoseconds % NS_PER_S;
    pthread_mutex_lock(&pool->lock);
    if (pool->busy > 0)
        pthread_cond_timedwait(&pool->work_done, &pool->lock, &until);
    const bool done = pool->busy == 0;
    pthread_mutex_unlock(&pool->lock);
    return done;
}

static void add_totals(PhaseTotals *into, const PhaseTotals *from)
{
    into->transactions += from->transactions;
    into->deadlocks += from->deadlocks;
    into->serialization_failures += from->serialization_failures;
    into->busy += from->busy;
    into->succeeded += from->succeeded;
    into->ended += from->ended;
    into->skipped += from->skipped;
    into->late += from->late;
    into->lag += from->lag;
    into->slowest_pace = number_max(into->slowest_pace, from->slowest_pace);
    into->lag_max = number_max(into->lag_max, from->lag_max);
    into->wall = number_max(into->wall, from->wall);
    into->cpu += from->cpu;
    into->busiest_cpu = number_max(into->busiest_cpu, from->busiest_cpu);
}

static void post_work(ThreadPool *pool, Party *parties, size_t party_count, const Relay *relay)
{
    pthread_mutex_lock(&pool->lock);
    pool->parties = parties;
    pool->relay = relay;
    pool->busy = pool->size;
    pool->abandoned = false;
    pool->counts = mem_alloc(relay->turn_count, sizeof *pool->counts);
    for (size_t turn = 0; turn < relay->turn_count; turn++) {
        pool->counts[turn].absent = pool->size;
        pool->counts[turn].timing = pool->size;
    }
    for (int32_t i = 0; i < pool->size; i++) {
        pool->workers[i].totals = mem_alloc(party_count, sizeof(PhaseTotals));
        pool->workers[i].has_work = true;
    }
    pthread_cond_broadcast(&pool->work_posted);
    pthread_mutex_unlock(&pool->lock);
}

bool thread_pool_work(ThreadPool *pool, Party *parties, size_t party_count, const Relay *relay,
                      size_t *culprit, Error *err)
{
    post_work(pool, parties, party_count, relay);
    while (!is_done_within(pool, parties[0].watch.interval)) {
        for (size_t i = 0; i < party_count && !pool->abandoned; i++) {
            if (!parties[i].watch.look(parties[i].watch.context, err))
                abandon(pool, i, err);
        }
    }
    for (int32_t i = 0; i < pool->size; i++) {
        for (size_t party = 0; party < party_count; party++)
            add_totals(&parties[party].totals, &pool->workers[i].totals[party]);
        free(pool->workers[i].totals);
    }
    free(pool->counts);
    if (!pool->abandoned)
        return true;
    for (int32_t i = 0; i < pool->size; i++) {
        while (read(pool->workers[i].alarm[0], &(char){0}, 1) > 0)
            continue; /* silence the alarm for the next relay */
    }
    *culprit = pool->culprit;
    *err = pool->failure;
    return false;
}
