#include "load/squad.h"

#include <math.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/poller.h"

typedef enum {
    SEAT_PARKED,    /* done with this shift */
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
    int64_t started;               /* transactions in this shift */
    int64_t transactions;          /* timed and successful, in all shifts */
    int64_t busy;                  /* ns in timed transactions, in all shifts */
    size_t next_key;
    bool timed;
    bool was_timed; /* at some point in this shift */
} Seat;

typedef enum { WINDOW_NOT_YET, WINDOW_OPEN, WINDOW_DONE } Window;

struct Squad {
    const Program *program;
    Seat *seats;
    int32_t count;
    Poller *poller; /* the seats' sockets, then the alarm */
    Rng scheduler;
    Histogram latency;
    StatementCounts counts;

    const Shift *shift;
    const ShiftSignals *signals;
    ShiftTotals *totals;
    int64_t opens_at;
    int64_t closes_at;
    int64_t next_due;
    Window window;
    int32_t working;     /* seats that are not parked */
    int32_t on_a_timer;  /* seats that are scheduled or sleeping */
    int32_t unproven;    /* seats that have yet to finish a transaction */
    int32_t timing_owed; /* seats in a timed transaction, or yet to have one */
};

Squad *squad_new(Client *const *clients, const MachineSeed *seeds, int32_t count,
                 const Program *program, int alarm, Error *err)
{
    const size_t statements = program_statement_count(program);
    Squad *squad = mem_alloc(1, sizeof *squad);
    squad->program = program;
    squad->count = count;
    squad->seats = mem_alloc((size_t)count, sizeof *squad->seats);
    squad->scheduler = rng_seeded(~seeds[0].choice_seed);
    squad->counts = (StatementCounts){.latencies = mem_alloc(statements, sizeof(Histogram)),
                                      .found_nothing = mem_alloc(statements, sizeof(int64_t)),
                                      .found_rows = mem_alloc(statements, sizeof(int64_t))};
    int *fds = mem_alloc((size_t)count + 1, sizeof *fds);
    for (int32_t i = 0; i < count; i++) {
        Seat *seat = &squad->seats[i];
        seat->client = clients[i];
        seat->chooser = rng_seeded(seeds[i].choice_seed);
        seat->waiting_since = INT64_MAX;
        /* Apart, so that clients do not queue for one row all through a sweep. */
        seat->next_key = (size_t)(seeds[i].rng_seed >> 32);
        fds[i] = PQsocket(client_connection(clients[i]));
    }
    fds[count] = alarm;
    squad->poller = poller_new(fds, count + 1, err);
    free(fds);
    if (squad->poller != NULL)
        return squad;
    squad_free(squad);
    return NULL;
}

void squad_free(Squad *squad)
{
    if (squad == NULL)
        return;
    poller_free(squad->poller);
    free(squad->counts.latencies);
    free(squad->counts.found_nothing);
    free(squad->counts.found_rows);
    free(squad->seats);
    free(squad);
}

static void set_state(Squad *squad, Seat *seat, SeatState state, int64_t now)
{
    if (seat->state == state)
        return;
    squad->working += (seat->state == SEAT_PARKED) - (state == SEAT_PARKED);
    squad->on_a_timer += (state == SEAT_SCHEDULED || state == SEAT_SLEEPING) -
                         (seat->state == SEAT_SCHEDULED || seat->state == SEAT_SLEEPING);
    seat->state = state;
    atomic_store_explicit(&seat->waiting_since, state == SEAT_WAITING ? now : INT64_MAX,
                          memory_order_relaxed);
}

static void record(Squad *squad, Seat *seat, ClientProgress outcome, int64_t now)
{
    ShiftTotals *totals = squad->totals;
    totals->ended++;
    totals->succeeded += outcome == CLIENT_SUCCEEDED;
    squad->unproven -= seat->started == 1;
    if (!seat->timed)
        return;
    const int64_t latency = now - seat->began;
    squad->timing_owed--;
    totals->busy += latency;
    seat->busy += latency;
    totals->deadlocks += outcome == CLIENT_DEADLOCKED;
    totals->serialization_failures += outcome == CLIENT_NOT_SERIALIZABLE;
    if (outcome == CLIENT_SUCCEEDED) {
        totals->transactions++;
        seat->transactions++;
        totals->late += squad->shift->latency_limit > 0 && latency > squad->shift->latency_limit;
        histogram_add(&squad->latency, latency);
    }
}

/* Decides whether the seat's next transaction is timed, and gives whether there is one at all. */
static bool continue_slice(Squad *squad, Seat *seat, int64_t now)
{
    const Shift *shift = squad->shift;
    TurnCounts *counts = squad->signals->counts;
    if (squad->window == WINDOW_NOT_YET && counts->absent > 0)
        squad->opens_at = now + shift->lead;
    if (squad->window == WINDOW_NOT_YET && now >= squad->opens_at &&
        (shift->lead == 0 || squad->unproven == 0)) {
        squad->window = WINDOW_OPEN;
        squad->closes_at = now + shift->length;
    }
    seat->timed = squad->window == WINDOW_OPEN && (now < squad->closes_at || !seat->was_timed);
    squad->timing_owed += seat->timed && seat->was_timed;
    seat->was_timed = seat->was_timed || seat->timed;
    if (squad->window == WINDOW_OPEN && squad->timing_owed == 0) {
        squad->window = WINDOW_DONE;
        counts->timing--;
    }
    return squad->window != WINDOW_DONE || counts->timing > 0;
}

static bool within_limits(const Squad *squad, const Seat *seat, int64_t start)
{
    const Shift *shift = squad->shift;
    return (shift->count == 0 || seat->started < shift->count) &&
           (shift->length == 0 || start < squad->closes_at);
}

/* Takes the next place in the thread's Poisson schedule that is not already too late. */
static bool schedule(Squad *squad, Seat *seat, int64_t now)
{
    const Shift *shift = squad->shift;
    const double mean_gap = 1e9 * squad->signals->clients / (shift->rate * squad->count);
    for (;;) {
        squad->next_due += (int64_t)(-log(1 - rng_real(&squad->scheduler)) * mean_gap);
        seat->began = squad->next_due;
        if (!within_limits(squad, seat, seat->began))
            return false;
        if (shift->latency_limit == 0 || seat->began + shift->latency_limit >= now)
            return true;
        squad->totals->skipped++;
        seat->started++;
    }
}

static void begin(Squad *squad, Seat *seat, int64_t now)
{
    const Shift *shift = squad->shift;
    const size_t script = shift->scripts_in_turn
                              ? (size_t)seat->started % program_script_count(squad->program)
                              : program_choose_script(squad->program, &seat->chooser);
    StatementCounts counts = squad->counts;
    counts.latencies = seat->timed ? counts.latencies : NULL;
    client_begin(seat->client, script, &counts);
    if (shift->key_count > 0)
        machine_override(client_machine(seat->client), shift->key_slot,
                         shift->keys[seat->next_key++ % shift->key_count]);
    seat->started++;
    squad->totals->lag += now - seat->began;
    squad->totals->lag_max = number_max(squad->totals->lag_max, now - seat->began);
    set_state(squad, seat, SEAT_WAITING, now);
    atomic_store_explicit(&seat->waiting_since, now, memory_order_relaxed);
}

/* Begins the seat's next transaction, schedules it, or parks the seat. */
static void assign(Squad *squad, Seat *seat, int64_t now)
{
    const Shift *shift = squad->shift;
    seat->began = now;
    seat->timed = shift->kind == SHIFT_PLAIN;
    bool more = shift->kind == SHIFT_SLICE ? continue_slice(squad, seat, now)
                                           : within_limits(squad, seat, now);
    if (more && shift->rate > 0)
        more = schedule(squad, seat, now);
    seat->wake_at = seat->began;
    if (more && seat->began <= now)
        begin(squad, seat, now);
    else
        set_state(squad, seat, more ? SEAT_SCHEDULED : SEAT_PARKED, now);
}

static bool is_abandoned(const Squad *squad)
{
    return atomic_load_explicit(squad->signals->abandoned, memory_order_relaxed);
}

static bool drive(Squad *squad, int32_t index, int64_t now, Error *err)
{
    Seat *seat = &squad->seats[index];
    for (bool fresh = false; seat->state == SEAT_WAITING && !is_abandoned(squad); fresh = true) {
        const ClientProgress progress = client_advance(seat->client, now, err);
        if (progress == CLIENT_BROKEN)
            return false;
        poller_watch_output(squad->poller, index, progress == CLIENT_WAITS_FOR_ROOM);
        if (progress == CLIENT_WAITS_FOR_INPUT || progress == CLIENT_WAITS_FOR_ROOM)
            break;
        if (progress == CLIENT_SLEEPS) {
            seat->wake_at = client_wake_time(seat->client);
            set_state(squad, seat, SEAT_SLEEPING, now);
            break;
        }
        /* A pass that sent nothing must still move the clock, and let the other seats go. */
        now = fresh ? clock_now() : now;
        record(squad, seat, progress, now);
        assign(squad, seat, now);
        if (fresh && seat->state == SEAT_WAITING) {
            seat->wake_at = now;
            set_state(squad, seat, SEAT_SLEEPING, now);
        }
    }
    return true;
}

/* Wakes the seats whose time has come, and tells how long the rest can wait. */
static bool serve_timers(Squad *squad, int64_t *patience, Error *err)
{
    int64_t earliest = INT64_MAX;
    int64_t now = clock_now();
    for (int32_t i = 0; i < squad->count; i++) {
        Seat *seat = &squad->seats[i];
        if (seat->state != SEAT_PARKED && seat->state != SEAT_WAITING && seat->wake_at <= now) {
            if (seat->state == SEAT_SCHEDULED)
                begin(squad, seat, now);
            set_state(squad, seat, SEAT_WAITING, now);
            if (!drive(squad, i, now, err))
                return false;
            now = clock_now();
        }
        if (seat->state != SEAT_PARKED && seat->state != SEAT_WAITING)
            earliest = number_min(earliest, seat->wake_at);
    }
    *patience = earliest == INT64_MAX ? POLLER_FOREVER : number_max(earliest - now, 0);
    return true;
}

static bool serve_sockets(Squad *squad, int64_t patience, Error *err)
{
    const int32_t *ready = NULL;
    const int32_t count = poller_wait(squad->poller, patience, &ready);
    for (int32_t i = 0; i < count; i++) {
        if (ready[i] < squad->count && !(client_read(squad->seats[ready[i]].client, err) &&
                                         drive(squad, ready[i], clock_now(), err)))
            return false;
    }
    return true;
}

bool squad_work(Squad *squad, const Shift *shift, const ShiftSignals *signals, ShiftTotals *totals,
                Error *err)
{
    const int64_t cpu_before = clock_thread_cpu();
    const int64_t began = clock_now();
    squad->shift = shift;
    squad->signals = signals;
    squad->totals = totals;
    squad->window = WINDOW_NOT_YET;
    squad->opens_at = began + shift->lead;
    squad->closes_at = began + shift->length;
    squad->next_due = began;
    squad->unproven = squad->timing_owed = squad->count;
    signals->counts->absent--;

    bool ok = true;
    for (int32_t i = 0; ok && i < squad->count; i++) {
        squad->seats[i].started = 0;
        squad->seats[i].was_timed = false;
        const int64_t now = clock_now();
        assign(squad, &squad->seats[i], now);
        ok = drive(squad, i, now, err);
    }
    while (ok && squad->working > 0 && !is_abandoned(squad)) {
        int64_t patience = POLLER_FOREVER;
        ok = squad->on_a_timer == 0 || serve_timers(squad, &patience, err);
        ok = ok && (squad->working == 0 || serve_sockets(squad, patience, err));
    }
    const int64_t wall = clock_now() - began;
    for (int32_t i = 0; i < squad->count; i++)
        totals->slowest_pace =
            number_max(totals->slowest_pace, wall / number_max(squad->seats[i].started, 1));
    totals->wall += wall;
    totals->cpu += clock_thread_cpu() - cpu_before;
    totals->busiest_cpu = totals->cpu;
    return ok;
}

int64_t squad_oldest_start(const Squad *squad)
{
    int64_t oldest = INT64_MAX;
    for (int32_t i = 0; i < squad->count; i++)
        oldest = number_min(
            oldest, atomic_load_explicit(&squad->seats[i].waiting_since, memory_order_relaxed));
    return oldest;
}

void squad_add_latencies(const Squad *squad, Histogram *transactions, Histogram *statements)
{
    histogram_merge(transactions, &squad->latency);
    for (size_t i = 0; i < program_statement_count(squad->program); i++)
        histogram_merge(&statements[i], &squad->counts.latencies[i]);
}

double squad_rate(const Squad *squad)
{
    double rate = 0;
    for (const Seat *seat = squad->seats; seat < squad->seats + squad->count; seat++)
        rate += (double)seat->transactions / clock_seconds(number_max(seat->busy, 1));
    return rate;
}

void squad_add_row_counts(const Squad *squad, size_t statement, int64_t *found, int64_t *missed)
{
    *found += squad->counts.found_rows[statement];
    *missed += squad->counts.found_nothing[statement];
}
