/* The timed loop: one thread's event loop over its clients. It allocates nothing. */
#include "load/thread_state.h"

#include <math.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/poller.h"

struct ThreadState {
    const Program *program;
    Client *const *clients;
    int32_t count;
    int32_t all_clients;
    const atomic_bool *cancelled;
    Poller *poller; /* the clients' sockets, then the cancellation's descriptor */
    Rng schedule_rng;
    Histogram latency;
    StatementCounts counts;

    const Phase *phase;
    PhaseTotals *totals;
    SliceWindow window; /* of a slice */
    int64_t ends_at;    /* of any other phase */
    int64_t next_due;
    int32_t working;    /* clients that are not idle */
    int32_t on_a_timer; /* clients that are scheduled or sleeping */
};

ThreadState *thread_state_new(const ThreadStateOptions *options, Error *err)
{
    const size_t statements = program_statement_count(options->program);
    const int32_t count = options->count;
    ThreadState *thread = mem_alloc(1, sizeof *thread);
    thread->program = options->program;
    thread->clients = options->clients;
    thread->count = count;
    thread->all_clients = options->all_clients;
    thread->cancelled = options->cancellation.requested;
    thread->schedule_rng = rng_seeded(options->seed);
    thread->counts = (StatementCounts){.latencies = mem_alloc(statements, sizeof(Histogram)),
                                       .found_nothing = mem_alloc(statements, sizeof(int64_t)),
                                       .found_rows = mem_alloc(statements, sizeof(int64_t))};
    int *fds = mem_alloc((size_t)count + 1, sizeof *fds);
    for (int32_t i = 0; i < count; i++)
        fds[i] = PQsocket(client_connection(thread->clients[i]));
    fds[count] = options->cancellation.fd;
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
    free(thread);
}

static void set_state(ThreadState *thread, ClientActivity *activity, ActivityState state,
                      int64_t now)
{
    if (activity->state == state)
        return;
    thread->working += (activity->state == ACTIVITY_IDLE) - (state == ACTIVITY_IDLE);
    thread->on_a_timer +=
        (state == ACTIVITY_SCHEDULED || state == ACTIVITY_SLEEPING) -
        (activity->state == ACTIVITY_SCHEDULED || activity->state == ACTIVITY_SLEEPING);
    activity->state = state;
    atomic_store_explicit(&activity->waiting_since, state == ACTIVITY_WAITING ? now : INT64_MAX,
                          memory_order_relaxed);
}

static void record(ThreadState *thread, ClientActivity *activity, ClientProgress outcome,
                   int64_t now)
{
    PhaseTotals *totals = thread->totals;
    totals->ended++;
    totals->succeeded += outcome == CLIENT_SUCCEEDED;
    const int64_t latency = now - activity->began;
    if (latency > totals->longest)
        totals->longest = latency;
    if (!activity->timed)
        return;
    totals->busy += latency;
    activity->busy += latency;
    totals->deadlocks += outcome == CLIENT_DEADLOCKED;
    totals->serialization_failures += outcome == CLIENT_NOT_SERIALIZABLE;
    if (outcome == CLIENT_SUCCEEDED) {
        totals->transactions++;
        activity->transactions++;
        totals->late += thread->phase->latency_limit > 0 && latency > thread->phase->latency_limit;
        histogram_add(&thread->latency, latency);
    }
    if (thread->phase->traced && thread->phase->kind == PHASE_SLICE) {
        const size_t point = slice_trace_point(&thread->window, activity->began);
        totals->trace[point].transactions += outcome == CLIENT_SUCCEEDED;
        totals->trace[point].busy += latency;
    }
}

static bool within_limits(const ThreadState *thread, const ClientActivity *activity, int64_t start)
{
    const Phase *phase = thread->phase;
    return (phase->count == 0 || activity->started < phase->count) &&
           (phase->length == 0 || start < thread->ends_at);
}

/* Takes the next place in the thread's Poisson schedule that is not already too late. */
static bool schedule(ThreadState *thread, ClientActivity *activity, int64_t now)
{
    const Phase *phase = thread->phase;
    const double mean_gap = 1e9 * thread->all_clients / (phase->rate * thread->count);
    for (;;) {
        thread->next_due += (int64_t)(-log(1 - rng_real(&thread->schedule_rng)) * mean_gap);
        activity->began = thread->next_due;
        if (!within_limits(thread, activity, activity->began))
            return false;
        if (phase->latency_limit == 0 || activity->began + phase->latency_limit >= now)
            return true;
        thread->totals->skipped++;
        activity->started++;
    }
}

static void begin_transaction(ThreadState *thread, Client *client, ClientActivity *activity,
                              int64_t now)
{
    const Phase *phase = thread->phase;
    const size_t script = phase->scripts_in_turn
                              ? (size_t)activity->started % program_script_count(thread->program)
                              : program_choose_script(thread->program, &activity->script_rng);
    StatementCounts counts = thread->counts;
    counts.latencies = activity->timed ? counts.latencies : NULL;
    client_begin(client, script, &counts);
    if (phase->key_count > 0)
        script_state_override(client_script_state(client), phase->key_slot,
                              phase->keys[activity->next_key++ % phase->key_count]);
    activity->started++;
    thread->totals->lag += now - activity->began;
    thread->totals->lag_max = number_max(thread->totals->lag_max, now - activity->began);
    set_state(thread, activity, ACTIVITY_WAITING, now);
    atomic_store_explicit(&activity->waiting_since, now, memory_order_relaxed);
}

/* Begins the client's next transaction, schedules it, or leaves the client idle. */
static void choose_next(ThreadState *thread, Client *client, ClientActivity *activity, int64_t now)
{
    const Phase *phase = thread->phase;
    activity->began = now;
    bool more;
    if (phase->kind == PHASE_SLICE) {
        const SliceAction action = slice_next(&thread->window, &activity->stage, now);
        activity->timed = action == SLICE_RUN_TIMED;
        more = action != SLICE_STOP;
    } else {
        activity->timed = phase->kind == PHASE_PLAIN;
        more = within_limits(thread, activity, now);
    }
    if (more && phase->rate > 0)
        more = schedule(thread, activity, now);
    activity->wake_at = activity->began;
    if (more && activity->began <= now)
        begin_transaction(thread, client, activity, now);
    else
        set_state(thread, activity, more ? ACTIVITY_SCHEDULED : ACTIVITY_IDLE, now);
}

static bool is_cancelled(const ThreadState *thread)
{
    return atomic_load_explicit(thread->cancelled, memory_order_relaxed);
}

/* Takes a client as far as it can go without waiting. */
static bool advance(ThreadState *thread, int32_t index, int64_t now, Error *err)
{
    Client *client = thread->clients[index];
    ClientActivity *activity = client_activity(client);
    for (bool fresh = false; activity->state == ACTIVITY_WAITING && !is_cancelled(thread);
         fresh = true) {
        const ClientProgress progress = client_advance(client, now, err);
        if (progress == CLIENT_BROKEN)
            return false;
        poller_watch_output(thread->poller, index, progress == CLIENT_WAITS_FOR_ROOM);
        if (progress == CLIENT_WAITS_FOR_INPUT || progress == CLIENT_WAITS_FOR_ROOM)
            break;
        if (progress == CLIENT_SLEEPS) {
            activity->wake_at = client_wake_time(client);
            set_state(thread, activity, ACTIVITY_SLEEPING, now);
            break;
        }
        /* A pass that sent nothing must still move the clock, and let the other clients go. */
        now = fresh ? clock_now() : now;
        record(thread, activity, progress, now);
        choose_next(thread, client, activity, now);
        if (fresh && activity->state == ACTIVITY_WAITING) {
            activity->wake_at = now;
            set_state(thread, activity, ACTIVITY_SLEEPING, now);
        }
    }
    return true;
}

/* Wakes the clients whose time has come, and tells how long the rest can wait. */
static bool serve_timers(ThreadState *thread, int64_t *timeout, Error *err)
{
    int64_t earliest = INT64_MAX;
    int64_t now = clock_now();
    for (int32_t i = 0; i < thread->count; i++) {
        ClientActivity *activity = client_activity(thread->clients[i]);
        if (activity->state != ACTIVITY_IDLE && activity->state != ACTIVITY_WAITING &&
            activity->wake_at <= now) {
            if (activity->state == ACTIVITY_SCHEDULED)
                begin_transaction(thread, thread->clients[i], activity, now);
            set_state(thread, activity, ACTIVITY_WAITING, now);
            if (!advance(thread, i, now, err))
                return false;
            now = clock_now();
        }
        if (activity->state != ACTIVITY_IDLE && activity->state != ACTIVITY_WAITING)
            earliest = number_min(earliest, activity->wake_at);
    }
    *timeout = earliest == INT64_MAX ? POLLER_FOREVER : number_max(earliest - now, 0);
    return true;
}

static bool serve_sockets(ThreadState *thread, int64_t timeout, Error *err)
{
    const int32_t *ready = NULL;
    const int32_t count = poller_wait(thread->poller, timeout, &ready);
    for (int32_t i = 0; i < count; i++) {
        if (ready[i] < thread->count && !(client_read(thread->clients[ready[i]], err) &&
                                          advance(thread, ready[i], clock_now(), err)))
            return false;
    }
    return true;
}

bool thread_state_run(ThreadState *thread, const Phase *phase, Slice *slice, PhaseTotals *totals,
                      Error *err)
{
    const int64_t cpu_before = clock_thread_cpu();
    const int64_t began = clock_now();
    thread->phase = phase;
    thread->totals = totals;
    thread->window = slice_join(slice, thread->count, began);
    thread->ends_at = began + phase->length;
    thread->next_due = began;

    bool ok = true;
    for (int32_t i = 0; ok && i < thread->count; i++) {
        ClientActivity *activity = client_activity(thread->clients[i]);
        activity->started = 0;
        activity->stage = SLICE_CLIENT_NEW;
        const int64_t now = clock_now();
        choose_next(thread, thread->clients[i], activity, now);
        ok = advance(thread, i, now, err);
    }
    while (ok && thread->working > 0 && !is_cancelled(thread)) {
        int64_t timeout = POLLER_FOREVER;
        ok = thread->on_a_timer == 0 || serve_timers(thread, &timeout, err);
        ok = ok && (thread->working == 0 || serve_sockets(thread, timeout, err));
    }
    const int64_t wall = clock_now() - began;
    for (int32_t i = 0; i < thread->count; i++) {
        const int64_t started = client_activity(thread->clients[i])->started;
        totals->slowest_pace = number_max(totals->slowest_pace, wall / number_max(started, 1));
    }
    totals->wall += wall;
    totals->cpu += clock_thread_cpu() - cpu_before;
    totals->busiest_cpu = totals->cpu;
    return ok;
}

int64_t thread_state_oldest_start(const ThreadState *thread)
{
    int64_t oldest = INT64_MAX;
    for (int32_t i = 0; i < thread->count; i++) {
        ClientActivity *activity = client_activity(thread->clients[i]);
        oldest = number_min(oldest,
                            atomic_load_explicit(&activity->waiting_since, memory_order_relaxed));
    }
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
    for (int32_t i = 0; i < thread->count; i++) {
        const ClientActivity *activity = client_activity(thread->clients[i]);
        rate += (double)activity->transactions / clock_seconds(number_max(activity->busy, 1));
    }
    return rate;
}

void thread_state_add_row_counts(const ThreadState *thread, size_t statement, int64_t *found,
                                 int64_t *missed)
{
    *found += thread->counts.found_rows[statement];
    *missed += thread->counts.found_nothing[statement];
}
