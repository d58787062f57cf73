#include "load/thread_state.h"

#include <math.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/poller.h"

typedef enum {
    SEAT_PARKED,    /* done with this phase */
    SEAT_SCHEDULED, /* its next transaction is due at `wake_at` */
    SEAT_SLEEPING,  /* in a \sleep until `wake_at` */
    SEAT_WAITING,   /* for the server */
} SeatState;

typedef struct {
    Client *client;
    Rng chooser;
    SeatState state;
    int64_t wake_at;
    int64_t began;                 /* or was due to, under a schedule */
    _Atomic int64_t waiting_since; /* for the watchdog's thread; INT64_MAX when not waiting */
    int64_t started;               /* transactions in this phase */
    int64_t transactions;          /* timed and successful, in all phases */
    int64_t busy;                  /* ns in timed transactions, in all phases */
    size_t next_key;
    bool timed;
    bool was_timed; /* at some point in this phase */
} Seat;

typedef enum { WINDOW_NOT_YET, WINDOW_OPEN, WINDOW_DONE } Window;

struct ThreadState {
    const Program *program;
    Seat *seats;
    int32_t count;
    Poller *poller; /* the seats' sockets, then the alarm */
    Rng scheduler;
    Histogram latency;
    StatementCounts counts;

    const Phase *phase;
    const PhaseSignals *signals;
    PhaseTotals *totals;
    int64_t opens_at;
    int64_t closes_at;
    int64_t next_due;
    Window window;
    int32_t working;     /* seats that are not parked */
    int32_t on_a_timer;  /* seats that are scheduled or sleeping */
    int32_t unproven;    /* seats that have yet to finish a transaction */
    int32_t timing_owed; /* seats in a timed transaction, or yet to have one */
};

ThreadState *thread_state_new(Client *const *clients, const ScriptSeed *seeds, int32_t count,
                              const Program *program, int alarm, Error *err)
{
    const size_t statements = program_statement_count(program);
    ThreadState *thread = mem_alloc(1, sizeof *thread);
    thread->program = program;
    thread->count = count;
    thread->seats = mem_alloc((size_t)count, sizeof *thread->seats);
    thread->scheduler = rng_seeded(~seeds[0].choice_seed);
    thread->counts = (StatementCounts){.latencies = mem_alloc(statements, sizeof(Histogram)),
                                       .found_nothing = mem_alloc(statements, sizeof(int64_t)),
                                       .found_rows = mem_alloc(statements, sizeof(int64_t))};
    int *fds = mem_alloc((size_t)count + 1, sizeof *fds);
    for (int32_t i = 0; i < count; i++) {
        Seat *seat = &thread->seats[i];
        seat->client = clients[i];
        seat->chooser = rng_seeded(seeds[i].choice_seed);
        seat->waiting_since = INT64_MAX;
        /* Apart, so that clients do not queue for one row all through a sweep. */
        seat->next_key = (size_t)(seeds[i].rng_seed >> 32);
        fds[i] = PQsocket(client_connection(clients[i]));
    }
    fds[count] = alarm;
    thread->poller = poller_new(fds, count + 1, err);
    free(fds);
    if (thread->poller != NULL)
        return thread;
    thread_state_free(thread);
    return NULL;
}

void thread_state_free(ThreadState *thread)
{
    if (thread == NULL)
        return;
    poller_free(thread->poller);
    free(thread->counts.latencies);
    free(thread->counts.found_nothing);
    free(thread->counts.found_rows);
    free(thread->seats);
    free(thread);
}

static void set_state(ThreadState *thread, Seat *seat, SeatState state, int64_t now)
{
    if (seat->state == state)
        return;
    thread->working += (seat->state == SEAT_PARKED) - (state == SEAT_PARKED);
    thread->on_a_timer += (state == SEAT_SCHEDULED || state == SEAT_SLEEPING) -
                          (seat->state == SEAT_SCHEDULED || seat->state == SEAT_SLEEPING);
    seat->state = state;
    atomic_store_explicit(&seat->waiting_since, state == SEAT_WAITING ? now : INT64_MAX,
                          memory_order_relaxed);
}

static void record(ThreadState *thread, Seat *seat, ClientProgress outcome, int64_t now)
{
    PhaseTotals *totals = thread->totals;
    totals->ended++;
    totals->succeeded += outcome == CLIENT_SUCCEEDED;
    thread->unproven -= seat->started == 1;
    if (!seat->timed)
        return;
    const int64_t latency = now - seat->began;
    thread->timing_owed--;
    totals->busy += latency;
    seat->busy += latency;
    totals->deadlocks += outcome == CLIENT_DEADLOCKED;
    totals->serialization_failures += outcome == CLIENT_NOT_SERIALIZABLE;
    if (outcome == CLIENT_SUCCEEDED) {
        totals->transactions++;
        seat->transactions++;
        totals->late += thread->phase->latency_limit > 0 && latency > thread->phase->latency_limit;
        histogram_add(&thread->latency, latency);
    }
}

/* Decides whether the seat's next transaction is timed, and gives whether there is one at all. */
static bool continue_slice(ThreadState *thread, Seat *seat, int64_t now)
{
    const Phase *phase = thread->phase;
    TurnCounts *counts = thread->signals->counts;
    if (thread->window == WINDOW_NOT_YET && counts->absent > 0)
        thread->opens_at = now + phase->lead;
    if (thread->window == WINDOW_NOT_YET && now >= thread->opens_at &&
        (phase->lead == 0 || thread->unproven == 0)) {
        thread->window = WINDOW_OPEN;
        thread->closes_at = now + phase->length;
    }
    seat->timed = thread->window == WINDOW_OPEN && (now < thread->closes_at || !seat->was_timed);
    thread->timing_owed += seat->timed && seat->was_timed;
    seat->was_timed = seat->was_timed || seat->timed;
    if (thread->window == WINDOW_OPEN && thread->timing_owed == 0) {
        thread->window = WINDOW_DONE;
        counts->timing--;
    }
    return thread->window != WINDOW_DONE || counts->timing > 0;
}

static bool within_limits(const ThreadState *thread, const Seat *seat, int64_t start)
{
    const Phase *phase = thread->phase;
    return (phase->count == 0 || seat->started < phase->count) &&
           (phase->length == 0 || start < thread->closes_at);
}

/* Takes the next place in the thread's Poisson schedule that is not already too late. */
static bool schedule(ThreadState *thread, Seat *seat, int64_t now)
{
    const Phase *phase = thread->phase;
    const double mean_gap = 1e9 * thread->signals->clients / (phase->rate * thread->count);
    for (;;) {
        thread->next_due += (int64_t)(-log(1 - rng_real(&thread->scheduler)) * mean_gap);
        seat->began = thread->next_due;
        if (!within_limits(thread, seat, seat->began))
            return false;
        if (phase->latency_limit == 0 || seat->began + phase->latency_limit >= now)
            return true;
        thread->totals->skipped++;
        seat->started++;
    }
}

static void begin(ThreadState *thread, Seat *seat, int64_t now)
{
    const Phase *phase = thread->phase;
    const size_t script = phase->scripts_in_turn
                              ? (size_t)seat->started % program_script_count(thread->program)
                              : program_choose_script(thread->program, &seat->chooser);
    StatementCounts counts = thread->counts;
    counts.latencies = seat->timed ? counts.latencies : NULL;
    client_begin(seat->client, script, &counts);
    if (phase->key_count > 0)
        script_state_override(client_machine(seat->client), phase->key_slot,
                              phase->keys[seat->next_key++ % phase->key_count]);
    seat->started++;
    thread->totals->lag += now - seat->began;
    thread->totals->lag_max = number_max(thread->totals->lag_max, now - seat->began);
    set_state(thread, seat, SEAT_WAITING, now);
    atomic_store_explicit(&seat->waiting_since, now, memory_order_relaxed);
}

/* Begins the seat's next transaction, schedules it, or parks the seat. */
static void assign(ThreadState *thread, Seat *seat, int64_t now)
{
    const Phase *phase = thread->phase;
    seat->began = now;
    seat->timed = phase->kind == PHASE_PLAIN;
    bool more = phase->kind == PHASE_SLICE ? continue_slice(thread, seat, now)
                                           : within_limits(thread, seat, now);
    if (more && phase->rate > 0)
        more = schedule(thread, seat, now);
    seat->wake_at = seat->began;
    if (more && seat->began <= now)
        begin(thread, seat, now);
    else
        set_state(thread, seat, more ? SEAT_SCHEDULED : SEAT_PARKED, now);
}

static bool is_abandoned(const ThreadState *thread)
{
    return atomic_load_explicit(thread->signals->abandoned, memory_order_relaxed);
}

static bool drive(ThreadState *thread, int32_t index, int64_t now, Error *err)
{
    Seat *seat = &thread->seats[index];
    for (bool fresh = false; seat->state == SEAT_WAITING && !is_abandoned(thread); fresh = true) {
        const ClientProgress progress = client_advance(seat->client, now, err);
        if (progress == CLIENT_BROKEN)
            return false;
        poller_watch_output(thread->poller, index, progress == CLIENT_WAITS_FOR_ROOM);
        if (progress == CLIENT_WAITS_FOR_INPUT || progress == CLIENT_WAITS_FOR_ROOM)
            break;
        if (progress == CLIENT_SLEEPS) {
            seat->wake_at = client_wake_time(seat->client);
            set_state(thread, seat, SEAT_SLEEPING, now);
            break;
        }
        /* A pass that sent nothing must still move the clock, and let the other seats go. */
        now = fresh ? clock_now() : now;
        record(thread, seat, progress, now);
        assign(thread, seat, now);
        if (fresh && seat->state == SEAT_WAITING) {
            seat->wake_at = now;
            set_state(thread, seat, SEAT_SLEEPING, now);
        }
    }
    return true;
}

/* Wakes the seats whose time has come, and tells how long the rest can wait. */
static bool serve_timers(ThreadState *thread, int64_t *patience, Error *err)
{
    int64_t earliest = INT64_MAX;
    int64_t now = clock_now();
    for (int32_t i = 0; i < thread->count; i++) {
        Seat *seat = &thread->seats[i];
        if (seat->state != SEAT_PARKED && seat->state != SEAT_WAITING && seat->wake_at <= now) {
            if (seat->state == SEAT_SCHEDULED)
                begin(thread, seat, now);
            set_state(thread, seat, SEAT_WAITING, now);
            if (!drive(thread, i, now, err))
                return false;
            now = clock_now();
        }
        if (seat->state != SEAT_PARKED && seat->state != SEAT_WAITING)
            earliest = number_min(earliest, seat->wake_at);
    }
    *patience = earliest == INT64_MAX ? POLLER_FOREVER : number_max(earliest - now, 0);
    return true;
}

static bool serve_sockets(ThreadState *thread, int64_t patience, Error *err)
{
    const int32_t *ready = NULL;
    const int32_t count = poller_wait(thread->poller, patience, &ready);
    for (int32_t i = 0; i < count; i++) {
        if (ready[i] < thread->count && !(client_read(thread->seats[ready[i]].client, err) &&
                                          drive(thread, ready[i], clock_now(), err)))
            return false;
    }
    return true;
}

bool thread_state_work(ThreadState *thread, const Phase *phase, const PhaseSignals *signals,
                       PhaseTotals *totals, Error *err)
{
    const int64_t cpu_before = clock_thread_cpu();
    const int64_t began = clock_now();
    thread->phase = phase;
    thread->signals = signals;
    thread->totals = totals;
    thread->window = WINDOW_NOT_YET;
    thread->opens_at = began + phase->lead;
    thread->closes_at = began + phase->length;
    thread->next_due = began;
    thread->unproven = thread->timing_owed = thread->count;
    signals->counts->absent--;

    bool ok = true;
    for (int32_t i = 0; ok && i < thread->count; i++) {
        thread->seats[i].started = 0;
        thread->seats[i].was_timed = false;
        const int64_t now = clock_now();
        assign(thread, &thread->seats[i], now);
        ok = drive(thread, i, now, err);
    }
    while (ok && thread->working > 0 && !is_abandoned(thread)) {
        int64_t patience = POLLER_FOREVER;
        ok = thread->on_a_timer == 0 || serve_timers(thread, &patience, err);
        ok = ok && (thread->working == 0 || serve_sockets(thread, patience, err));
    }
    const int64_t wall = clock_now() - began;
    for (int32_t i = 0; i < thread->count; i++)
        totals->slowest_pace =
            number_max(totals->slowest_pace, wall / number_max(thread->seats[i].started, 1));
    totals->wall += wall;
    totals->cpu += clock_thread_cpu() - cpu_before;
    totals->busiest_cpu = totals->cpu;
    return ok;
}

int64_t thread_state_oldest_start(const ThreadState *thread)
{
    int64_t oldest = INT64_MAX;
    for (int32_t i = 0; i < thread->count; i++)
        oldest = number_min(
            oldest, atomic_load_explicit(&thread->seats[i].waiting_since, memory_order_relaxed));
    return oldest;
}

void thread_state_add_latencies(const ThreadState *thread, Histogram *transactions,
                                Histogram *statements)
{
    histogram_merge(transactions, &thread->latency);
    for (size_t i = 0; i < program_statement_count(thread->program); i++)
        histogram_merge(&statements[i], &thread->counts.latencies[i]);
}

double thread_state_rate(const ThreadState *thread)
{
    double rate = 0;
    for (const Seat *seat = thread->seats; seat < thread->seats + thread->count; seat++)
        rate += (double)seat->transactions / clock_seconds(number_max(seat->busy, 1));
    return rate;
}

void thread_state_add_row_counts(const ThreadState *thread, size_t statement, int64_t *found,
                                 int64_t *missed)
{
    *found += thread->counts.found_rows[statement];
    *missed += thread->counts.found_nothing[statement];
}
