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
    pthread_mutex_t lock; /* guards all below, each worker's has_work, and each party's failure */
    pthread_cond_t work_posted;
    pthread_cond_t work_done;
    Party *parties;
    const Relay *relay;
    atomic_int *timing; /* for each turn */
    int32_t busy;
    bool closing;
};

static void abandon(Crew *crew, Party *party, const Error *why)
{
    pthread_mutex_lock(&crew->lock);
    if (!party->abandoned) {
        party->failure = *why;
        party->abandoned = true;
        for (int32_t i = 0; i < crew->size; i++) {
            if (write(crew->workers[i].alarm[1], "!", 1) < 0)
                continue; /* a full pipe wakes its thread too */
        }
    }
    pthread_mutex_unlock(&crew->lock);
}

/* `failure` is NULL, or why this thread cannot work. */
static void take_turns(Worker *worker, const Error *failure)
{
    Crew *crew = worker->crew;
    const Relay *relay = crew->relay;
    Error err;
    for (size_t turn = 0; turn < relay->turn_count; turn++) {
        Party *party = &crew->parties[relay->turns[turn]];
        const ShiftSignals signals = {&party->abandoned, &crew->timing[turn], party->clients};
        if (failure != NULL)
            abandon(crew, party, failure);
        if (!party->abandoned && !squad_work(party->squads[worker - crew->workers], relay->shift,
                                             &signals, &worker->totals[relay->turns[turn]], &err))
            abandon(crew, party, &err);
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
        take_turns(worker, pinned ? NULL : &err);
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
    into->lag_max = number_max(into->lag_max, from->lag_max);
    into->wall = number_max(into->wall, from->wall);
    into->cpu += from->cpu;
    into->busiest_cpu = number_max(into->busiest_cpu, from->busiest_cpu);
}

void crew_work(Crew *crew, Party *parties, size_t party_count, const Relay *relay)
{
    pthread_mutex_lock(&crew->lock);
    crew->parties = parties;
    crew->relay = relay;
    crew->busy = crew->size;
    crew->timing = mem_alloc(relay->turn_count, sizeof *crew->timing);
    for (size_t turn = 0; turn < relay->turn_count; turn++)
        crew->timing[turn] = crew->size;
    for (int32_t i = 0; i < crew->size; i++) {
        crew->workers[i].totals = mem_alloc(party_count, sizeof(ShiftTotals));
        crew->workers[i].has_work = true;
    }
    pthread_cond_broadcast(&crew->work_posted);
    pthread_mutex_unlock(&crew->lock);

    while (!is_done_within(crew, parties[0].watch.interval)) {
        for (Party *party = parties; party < parties + party_count; party++) {
            Error err;
            if (!party->abandoned && !party->watch.look(party->watch.context, &err))
                abandon(crew, party, &err);
        }
    }
    for (int32_t i = 0; i < crew->size; i++) {
        for (size_t party = 0; party < party_count; party++)
            add_totals(&parties[party].totals, &crew->workers[i].totals[party]);
        free(crew->workers[i].totals);
    }
    free(crew->timing);
}
