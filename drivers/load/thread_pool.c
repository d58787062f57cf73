/* Threads that run one task at a time, and can be cancelled while they wait on sockets. */
#include "load/thread_pool.h"

#include <fcntl.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/mem.h"

typedef struct {
    ThreadPool *pool;
    pthread_t thread;
    int cancel_pipe[2];
    bool has_work;
} Worker;

struct ThreadPool {
    Worker *workers;
    int32_t size;
    Cpus cpus;
    pthread_mutex_t lock; /* guards all below, and each worker's has_work */
    pthread_cond_t work_posted;
    pthread_cond_t work_done;
    ThreadTask *task;
    void *context;
    atomic_bool cancelled; /* may be read without the lock */
    Error failure;
    int32_t busy;
    bool closing;
};

bool thread_pool_cancel(ThreadPool *pool, const Error *why)
{
    pthread_mutex_lock(&pool->lock);
    const bool first = !pool->cancelled;
    if (first) {
        pool->failure = *why;
        pool->cancelled = true;
        for (int32_t i = 0; i < pool->size; i++) {
            if (write(pool->workers[i].cancel_pipe[1], "!", 1) < 0)
                continue; /* a full pipe wakes its thread too */
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return first;
}

static void *worker_main(void *argument)
{
    Worker *worker = argument;
    ThreadPool *pool = worker->pool;
    arena_switch(NULL); /* an arena has a lock */
    Error err;
    const int32_t index = (int32_t)(worker - pool->workers);
    const Cpus own = cpus_pick(&pool->cpus, index);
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
            thread_pool_cancel(pool, &err);
        pool->task(pool->context, index);
        pthread_mutex_lock(&pool->lock);
        worker->has_work = false;
        if (--pool->busy == 0)
            pthread_cond_signal(&pool->work_done);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static bool start_worker(ThreadPool *pool, Worker *worker, Error *err)
{
    worker->pool = pool;
    if (pipe(worker->cancel_pipe) != 0)
        return FAIL_ERRNO(err, "could not create a pipe");
    for (size_t i = 0; i < 2; i++) {
        fcntl(worker->cancel_pipe[i], F_SETFD, FD_CLOEXEC);
        fcntl(worker->cancel_pipe[i], F_SETFL, O_NONBLOCK);
    }
    if (pthread_create(&worker->thread, NULL, worker_main, worker) == 0)
        return true;
    close(worker->cancel_pipe[0]);
    close(worker->cancel_pipe[1]);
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
        if (!start_worker(pool, &pool->workers[pool->size], err)) {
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
        close(pool->workers[i].cancel_pipe[0]);
        close(pool->workers[i].cancel_pipe[1]);
    }
    pthread_cond_destroy(&pool->work_done);
    pthread_cond_destroy(&pool->work_posted);
    pthread_mutex_destroy(&pool->lock);
    mem_free(pool->workers);
    mem_free(pool);
}

int32_t thread_pool_size(const ThreadPool *pool)
{
    return pool->size;
}

Cancellation thread_pool_cancellation(const ThreadPool *pool, int32_t thread)
{
    return (Cancellation){&pool->cancelled, pool->workers[thread].cancel_pipe[0]};
}

static bool is_done_within(ThreadPool *pool, int64_t timeout)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    const int64_t nanoseconds = until.tv_nsec + timeout;
    until.tv_sec += nanoseconds / NS_PER_S;
    until.tv_nsec = nanoseconds % NS_PER_S;
    pthread_mutex_lock(&pool->lock);
    if (pool->busy > 0)
        pthread_cond_timedwait(&pool->work_done, &pool->lock, &until);
    const bool done = pool->busy == 0;
    pthread_mutex_unlock(&pool->lock);
    return done;
}

static void post_work(ThreadPool *pool, ThreadTask *task, void *context)
{
    pthread_mutex_lock(&pool->lock);
    pool->task = task;
    pool->context = context;
    pool->busy = pool->size;
    pool->cancelled = false;
    for (int32_t i = 0; i < pool->size; i++)
        pool->workers[i].has_work = true;
    pthread_cond_broadcast(&pool->work_posted);
    pthread_mutex_unlock(&pool->lock);
}

bool thread_pool_run(ThreadPool *pool, ThreadTask *task, void *context, const Monitor *monitor,
                     Error *err)
{
    post_work(pool, task, context);
    while (!is_done_within(pool, monitor->interval)) {
        if (!pool->cancelled && !monitor->check(monitor->context, err))
            thread_pool_cancel(pool, err);
    }
    if (!pool->cancelled)
        return true;
    for (int32_t i = 0; i < pool->size; i++) {
        while (read(pool->workers[i].cancel_pipe[0], &(char){0}, 1) > 0)
            continue; /* or it would wake the thread all through the next run */
    }
    *err = pool->failure;
    return false;
}
