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
    bool has_work;
    ShiftTotals *totals; /* for each party */
} Worker;

struct Crew {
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

static void abandon(Crew *crew, size_t culprit, const Error *why)
{
    pthread_mutex_lock(&crew->lock);
    if (!crew->abandoned) {
        crew->culprit = culprit;
        crew->failure = *why;
        crew->abandoned = true;
        for (int32_t i = 0; i < crew->size; i++) {
            if (write(crew->workers[i].alarm[1], "!", 1) < 0)
                continue; /* a full pipe wakes its thread too */
        }
    }
    pthread_mutex_unlock(&crew->lock);
}

static void take_turns(Worker *worker)
{
    Crew *crew = worker->crew;
    const Relay *relay = crew->relay;
    Error err;
    for (size_t turn = 0; turn < relay->turn_count && !crew->abandoned; turn++) {
        const size_t index = relay->turns[turn];
        const Party *party = &crew->parties[index];
        const ShiftSignals signals = {&crew->abandoned, &crew->counts[turn], party->clients};
        if (!squad_work(party->squads[worker - crew->workers], relay->shift, &signals,
                        &worker->totals[index], &err))
            abandon(crew, index, &err);
    }
}

static void *serve(void *argument)
{
    Worker *worker = argument;
    Crew *crew = worker->crew;
    Error err;
    const Cpus own = cpus_pick(&crew->cpus, (int32_t)(worker - crew->workers));
    const bool pinned = cpus_pin(0, &own, &err);
    if (cpus_count(&own) > 0)
        cpus_wait_turns(0);
    pthread_mutex_lock(&crew->lock);
    while (!crew->closing) {
        if (!worker->has_work) {
            pthread_cond_wait(&crew->work_posted, &crew->lock);
            continue;
        }
        pthread_mutex_unlock(&crew->lock);
        if (!pinned)
            abandon(crew, 0, &err);
        take_turns(worker);
        pthread_mutex_lock(&crew->lock);
        worker->has_work = false;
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

static bool is_done_within(Crew *crew, int64_t patience)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    const int64_t nanoseconds = until.tv_nsec + patience;
    until.tv_sec += nanoseconds / NS_PER_S;
    until.tv_nsec = nanoseconds % NS_PER_S;
    pthread_mutex_lock(&crew->lock);
    if (crew->busy > 0)
        pthread_cond_timedwait(&crew->work_done, &crew->lock, &until);
    const bool done = crew->busy == 0;
    pthread_mutex_unlock(&crew->lock);
    return done;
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
    into->slowest_pace = number_max(into->slowest_pace, from->slowest_pace);
    into->lag_max = number_max(into->lag_max, from->lag_max);
    into->wall = number_max(into->wall, from->wall);
    into->cpu += from->cpu;
    into->busiest_cpu = number_max(into->busiest_cpu, from->busiest_cpu);
}

static void post_work(Crew *crew, Party *parties, size_t party_count, const Relay *relay)
{
    pthread_mutex_lock(&crew->lock);
    crew->parties = parties;
    crew->relay = relay;
    crew->busy = crew->size;
    crew->abandoned = false;
    crew->counts = mem_alloc(relay->turn_count, sizeof *crew->counts);
    for (size_t turn = 0; turn < relay->turn_count; turn++) {
        crew->counts[turn].absent = crew->size;
        crew->counts[turn].timing = crew->size;
    }
    for (int32_t i = 0; i < crew->size; i++) {
        crew->workers[i].totals = mem_alloc(party_count, sizeof(ShiftTotals));
        crew->workers[i].has_work = true;
    }
    pthread_cond_broadcast(&crew->work_posted);
    pthread_mutex_unlock(&crew->lock);
}

bool crew_work(Crew *crew, Party *parties, size_t party_count, const Relay *relay, size_t *culprit,
               Error *err)
{
    post_work(crew, parties, party_count, relay);
    while (!is_done_within(crew, parties[0].watch.interval)) {
        for (size_t i = 0; i < party_count && !crew->abandoned; i++) {
            if (!parties[i].watch.look(parties[i].watch.context, err))
                abandon(crew, i, err);
        }
    }
    for (int32_t i = 0; i < crew->size; i++) {
        for (size_t party = 0; party < party_count; party++)
            add_totals(&parties[party].totals, &crew->workers[i].totals[party]);
        free(crew->workers[i].totals);
    }
    free(crew->counts);
    if (!crew->abandoned)
        return true;
    for (int32_t i = 0; i < crew->size; i++) {
        while (read(crew->workers[i].alarm[0], &(char){0}, 1) > 0)
            continue; /* silence the alarm for the next relay */
    }
    *culprit = crew->culprit;
    *err = crew->failure;
    return false;
}
