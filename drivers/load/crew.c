#include "load/crew.h"

#include <fcntl.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"

typedef struct {
    Crew *crew;
    pthread_t thread;
    int alarm[2];
    Squad *squad; /* set to hand it work; it sets NULL when done */
    ShiftTotals totals;
} Worker;

struct Crew {
    Worker *workers;
    int32_t size;
    Cpus cpus;
    ShiftSignals signals;
    pthread_mutex_t lock; /* guards all below, and each worker's squad */
    pthread_cond_t work_posted;
    pthread_cond_t work_done;
    const Shift *shift;
    int32_t busy;
    bool closing;
    Error failure; /* the first of this shift */
};

/* With the lock held. */
static void abandon(Crew *crew, const Error *why)
{
    if (crew->signals.abandoned)
        return;
    crew->failure = *why;
    crew->signals.abandoned = true;
    for (int32_t i = 0; i < crew->size; i++) {
        while (write(crew->workers[i].alarm[1], "!", 1) < 0) /* an empty pipe takes a byte */
            clock_sleep(NS_PER_MS);
    }
}

static void *serve(void *argument)
{
    Worker *worker = argument;
    Crew *crew = worker->crew;
    Error err;
    const bool pinned = cpus_pin(0, &crew->cpus, &err);
    pthread_mutex_lock(&crew->lock);
    while (!crew->closing) {
        if (worker->squad == NULL) {
            pthread_cond_wait(&crew->work_posted, &crew->lock);
            continue;
        }
        pthread_mutex_unlock(&crew->lock);
        const bool ok =
            pinned && squad_work(worker->squad, crew->shift, &crew->signals, &worker->totals, &err);
        pthread_mutex_lock(&crew->lock);
        if (!ok)
            abandon(crew, &err);
        worker->squad = NULL;
        if (--crew->busy == 0)
            pthread_cond_signal(&crew->work_done);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static bool hire(Crew *crew, Worker *worker, Error *err)
{
    worker->crew = crew;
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

Crew *crew_new(int32_t threads, const Cpus *cpus, Error *err)
{
    Crew *crew = mem_alloc(1, sizeof *crew);
    crew->workers = mem_alloc((size_t)threads, sizeof *crew->workers);
    crew->cpus = *cpus;
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->work_posted, NULL);
    pthread_cond_init(&crew->work_done, NULL);
    for (; crew->size < threads; crew->size++) {
        if (!hire(crew, &crew->workers[crew->size], err)) {
            crew_free(crew);
            return NULL;
        }
    }
    return crew;
}

void crew_free(Crew *crew)
{
    if (crew == NULL)
        return;
    pthread_mutex_lock(&crew->lock);
    crew->closing = true;
    pthread_cond_broadcast(&crew->work_posted);
    pthread_mutex_unlock(&crew->lock);
    for (int32_t i = 0; i < crew->size; i++) {
        pthread_join(crew->workers[i].thread, NULL);
        close(crew->workers[i].alarm[0]);
        close(crew->workers[i].alarm[1]);
    }
    pthread_cond_destroy(&crew->work_done);
    pthread_cond_destroy(&crew->work_posted);
    pthread_mutex_destroy(&crew->lock);
    free(crew->workers);
    free(crew);
}

int32_t crew_size(const Crew *crew)
{
    return crew->size;
}

int crew_alarm(const Crew *crew, int32_t thread)
{
    return crew->workers[thread].alarm[0];
}

/* With the lock held. */
static void wait_and_watch(Crew *crew, const Watch *watch)
{
    while (crew->busy > 0) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        const int64_t nanoseconds = until.tv_nsec + watch->interval;
        until.tv_sec += nanoseconds / NS_PER_S;
        until.tv_nsec = nanoseconds % NS_PER_S;
        pthread_cond_timedwait(&crew->work_done, &crew->lock, &until);
        if (crew->busy == 0 || crew->signals.abandoned)
            continue;
        Error err;
        pthread_mutex_unlock(&crew->lock);
        const bool ok = watch->look(watch->context, &err);
        pthread_mutex_lock(&crew->lock);
        if (!ok)
            abandon(crew, &err);
    }
}

static void add_totals(ShiftTotals *into, const ShiftTotals *from)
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
    into->lag_max = number_max(into->lag_max, from->lag_max);
    into->wall = number_max(into->wall, from->wall);
    into->cpu += from->cpu;
    into->busiest_cpu = number_max(into->busiest_cpu, from->busiest_cpu);
}

bool crew_work(Crew *crew, Squad *const *squads, int32_t clients, const Shift *shift,
               const Watch *watch, ShiftTotals *totals, Error *err)
{
    pthread_mutex_lock(&crew->lock);
    crew->shift = shift;
    crew->signals.abandoned = false;
    crew->signals.timing = crew->busy = crew->size;
    crew->signals.clients = clients;
    for (int32_t i = 0; i < crew->size; i++)
        crew->workers[i].squad = squads[i];
    pthread_cond_broadcast(&crew->work_posted);
    wait_and_watch(crew, watch);

    const bool ok = !crew->signals.abandoned;
    *totals = (ShiftTotals){0};
    for (int32_t i = 0; i < crew->size; i++) {
        char byte = 0;
        while (!ok && read(crew->workers[i].alarm[0], &byte, 1) > 0)
            continue;
        add_totals(totals, &crew->workers[i].totals);
    }
    if (!ok)
        *err = crew->failure;
    pthread_mutex_unlock(&crew->lock);
    return ok;
}
