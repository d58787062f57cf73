/* The timed loop: one thread's event loop over its clients. Only libpq allocates in it. */
#include "load/thread_state.h"

#include "base/clock.h"
#include "base/mem.h"
#include "base/poller.h"
#include "load/schedule.h"

/* How long a phase that is held open goes on before it looks again. */
#define HELD_OPEN_STEP NS_PER_MS

struct ThreadState {
    const Program *program;
    Client *const *clients;
    int32_t count;
    int32_t index;
    int32_t first_client;
    bool connect_each;
    bool single_phase;
    int64_t max_tries;
    const atomic_bool *cancelled;
    Poller *poller; /* the clients' sockets, then the cancellation's descriptor */
    Schedule *schedule;
    Histogram latency;
    StatementCounts counts;

    const Phase *phase;
    PhaseTotals *totals;
    SliceWindow window; /* of a slice */
    int64_t ends_at;    /* of any other phase */
    int64_t idle_by;    /* the latest that `ends_at` may become, in waiting for an empty queue */
    bool closed;        /* `ends_at` has passed, and is final */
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
    thread->cancelled = options->cancellation.requested;
    thread->index = options->index;
    thread->first_client = options->first_client;
    thread->connect_each = options->connect_each;
    thread->single_phase = options->single_phase;
    thread->max_tries = options->max_tries;
    thread->schedule = schedule_new(
        options->program, (ClientRange){options->first_client, count, options->all_clients},
        options->seed);
    thread->counts = (StatementCounts){.latencies = mem_alloc(statements, sizeof(Histogram)),
                                       .rows = mem_alloc(statements, sizeof(RowCounts))};
    int *fds = mem_alloc((size_t)count + 1, sizeof *fds);
    for (int32_t i = 0; i < count; i++)
        fds[i] = PQsocket(client_connection(thread->clients[i]));
    fds[count] = options->cancellation.fd;
    thread->poller = poller_new(fds, count + 1, err);
    mem_free(fds);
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
    schedule_free(thread->schedule);
    mem_free(thread->counts.latencies);
    mem_free(thread->counts.rows);
    mem_free(thread);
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

static void observe(const ThreadState *thread, int32_t index, TransactionResult result, int64_t now)
{
    const Phase *phase = thread->phase;
    if (phase->observer == NULL || phase->kind != PHASE_PLAIN)
        return;
    const ClientActivity *activity = client_activity(thread->clients[index]);
    const bool skipped = result == TRANSACTION_SKIPPED;
    phase->observer(phase->observer_context,
                    &(TransactionEnd){.thread = thread->index,
                                      .client = thread->first_client + index,
                                      .script = activity->script,
                                      .scheduled = activity->began,
                                      .started = skipped ? now : activity->first_try,
                                      .ended = now,
                                      .retries = skipped ? 0 : activity->retries,
                                      .result = result});
}

static TransactionResult result_of(ClientProgress outcome)
{
    switch (outcome) {
    case CLIENT_SUCCEEDED:
        return TRANSACTION_SUCCEEDED;
    case CLIENT_DEADLOCKED:
        return TRANSACTION_DEADLOCK;
    case CLIENT_NOT_SERIALIZABLE:
        return TRANSACTION_SERIALIZATION_FAILURE;
    default:
        return TRANSACTION_OTHER_FAILURE;
    }
}

static void record(ThreadState *thread, int32_t index, ClientProgress outcome, int64_t now)
{
    ClientActivity *activity = client_activity(thread->clients[index]);
    observe(thread, index, result_of(outcome), now);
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
    totals->other_failures += outcome == CLIENT_FAILED;
    totals->retried += activity->retries > 0;
    totals->retries += activity->retries;
    totals->connecting += client_connection_time(thread->clients[index]);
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

static bool has_work(const ThreadState *thread, int64_t now)
{
    for (int32_t i = 0; i < thread->count; i++) {
        const ClientActivity *activity = client_activity(thread->clients[i]);
        if (activity->state == ACTIVITY_SCHEDULED ? activity->wake_at <= now
                                                  : activity->state != ACTIVITY_IDLE)
            return true;
    }
    return false;
}

/* Closes the phase once its time has passed, unless it is held open or must wait to be idle. */
static void note_time(ThreadState *thread, int64_t now)
{
    const Phase *phase = thread->phase;
    if (now < thread->ends_at || thread->closed)
        return;
    if (phase->held_open != NULL && *phase->held_open)
        thread->ends_at = now + HELD_OPEN_STEP;
    else if (thread->ends_at < thread->idle_by && has_work(thread, now))
        thread->ends_at = number_min(now + HELD_OPEN_STEP, thread->idle_by);
    thread->closed = now >= thread->ends_at;
}

/* Whether a transaction that was due at `due` may still be tried. */
static bool is_in_time(ThreadState *thread, int64_t due, int64_t now)
{
    note_time(thread, now);
    return !thread->closed ||
           (due < thread->ends_at && now - thread->ends_at < thread->phase->overtime);
}

static bool has_more_to_start(const ThreadState *thread, const ClientActivity *activity)
{
    return thread->phase->count == 0 || activity->started < thread->phase->count;
}

/* Gives the client the next time in a schedule that is not already too late. */
static bool take_next_due(ThreadState *thread, int32_t index, Poisson *due_times, int64_t now)
{
    ClientActivity *activity = client_activity(thread->clients[index]);
    const int64_t limit = thread->phase->latency_limit;
    while (has_more_to_start(thread, activity)) {
        activity->script = schedule_choose_script(thread->schedule, index, activity);
        activity->began = poisson_next(due_times);
        if (!is_in_time(thread, activity->began, now)) {
            thread->totals->unstarted += activity->began < thread->ends_at;
            return false;
        }
        if (limit == 0 || now - activity->began <= limit)
            return true;
        thread->totals->skipped++;
        activity->started++;
        observe(thread, index, TRANSACTION_SKIPPED, now);
    }
    return false;
}

static void begin_transaction(ThreadState *thread, Client *client, ClientActivity *activity,
                              int64_t now)
{
    const Phase *phase = thread->phase;
    StatementCounts counts = thread->counts;
    counts.latencies = activity->timed ? counts.latencies : NULL;
    client_begin(client, activity->script, &counts);
    if (phase->key_count > 0)
        script_state_override(client_script_state(client), phase->key_slot,
                              phase->keys[activity->next_key++ % phase->key_count]);
    activity->started++;
    activity->first_try = now;
    activity->retries = 0;
    thread->totals->lag += now - activity->began;
    thread->totals->lag_max = number_max(thread->totals->lag_max, now - activity->began);
    set_state(thread, activity, ACTIVITY_WAITING, now);
    atomic_store_explicit(&activity->waiting_since, now, memory_order_relaxed);
}

static void disconnect(ThreadState *thread, int32_t index)
{
    poller_take_out(thread->poller, index);
    client_disconnect(thread->clients[index]);
}

static void stop_client(ThreadState *thread, int32_t index, int64_t now)
{
    set_state(thread, client_activity(thread->clients[index]), ACTIVITY_IDLE, now);
    if (thread->single_phase)
        disconnect(thread, index);
}

/* Begins the client's next transaction, schedules it, or leaves the client idle. */
static void choose_next(ThreadState *thread, int32_t index, int64_t now)
{
    const Phase *phase = thread->phase;
    ClientActivity *activity = client_activity(thread->clients[index]);
    Poisson *due_times = schedule_due_times(thread->schedule, index);
    activity->began = now;
    activity->timed = phase->kind == PHASE_PLAIN;
    bool more;
    if (phase->kind == PHASE_SLICE) {
        const SliceAction action = slice_next(&thread->window, &activity->stage, now);
        activity->timed = action == SLICE_RUN_TIMED;
        more = action != SLICE_STOP;
    } else if (due_times != NULL) {
        more = take_next_due(thread, index, due_times, now);
    } else {
        more = has_more_to_start(thread, activity) && is_in_time(thread, now, now);
    }
    if (more && due_times == NULL)
        activity->script = schedule_choose_script(thread->schedule, index, activity);
    activity->wake_at = activity->began;
    if (!more)
        stop_client(thread, index, now);
    else if (activity->began <= now)
        begin_transaction(thread, thread->clients[index], activity, now);
    else
        set_state(thread, activity, ACTIVITY_SCHEDULED, now);
}

static bool is_cancelled(const ThreadState *thread)
{
    return atomic_load_explicit(thread->cancelled, memory_order_relaxed);
}

static bool deserves_retry(const ThreadState *thread, const ClientActivity *activity,
                           ClientProgress outcome, int64_t now)
{
    const int64_t limit = thread->phase->latency_limit;
    return (outcome == CLIENT_DEADLOCKED || outcome == CLIENT_NOT_SERIALIZABLE) &&
           activity->retries + 1 < thread->max_tries &&
           (limit == 0 || now - activity->began <= limit);
}

/* As in pgbench, a transaction that has tries left when the time is up is not counted at all. */
static void end_try(ThreadState *thread, int32_t index, ClientProgress outcome, int64_t now)
{
    ClientActivity *activity = client_activity(thread->clients[index]);
    if (!deserves_retry(thread, activity, outcome, now)) {
        record(thread, index, outcome, now);
    } else if (is_in_time(thread, activity->began, now)) {
        activity->retries++;
        client_retry(thread->clients[index]);
        return;
    }
    if (thread->connect_each)
        disconnect(thread, index);
    choose_next(thread, index, now);
}

/* libpq may change sockets at each step of connecting, even to one of the same number. */
static ClientProgress advance_watched(ThreadState *thread, int32_t index, int64_t now, Error *err)
{
    Client *client = thread->clients[index];
    if (!client_is_connecting(client))
        return client_advance(client, now, err);
    poller_take_out(thread->poller, index);
    const ClientProgress progress = client_advance(client, now, err);
    return progress != CLIENT_BROKEN &&
                   poller_put(thread->poller, index, PQsocket(client_connection(client)), err)
               ? progress
               : CLIENT_BROKEN;
}

/* Takes a client as far as it can go without waiting. */
static bool advance(ThreadState *thread, int32_t index, int64_t now, Error *err)
{
    Client *client = thread->clients[index];
    ClientActivity *activity = client_activity(client);
    for (bool fresh = false; activity->state == ACTIVITY_WAITING && !is_cancelled(thread);
         fresh = true) {
        const ClientProgress progress = advance_watched(thread, index, now, err);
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
        end_try(thread, index, progress, now);
        if (fresh && activity->state == ACTIVITY_WAITING) {
            activity->wake_at = now;
            set_state(thread, activity, ACTIVITY_SLEEPING, now);
        }
    }
    return true;
}

static bool is_on_a_timer(const ClientActivity *activity)
{
    return activity->state == ACTIVITY_SCHEDULED || activity->state == ACTIVITY_SLEEPING;
}

/* Wakes the clients whose time has come, and lowers *earliest to the time of the next. */
static bool serve_timers(ThreadState *thread, int64_t *earliest, Error *err)
{
    int64_t now = clock_now();
    for (int32_t i = 0; i < thread->count; i++) {
        ClientActivity *activity = client_activity(thread->clients[i]);
        if (activity->state == ACTIVITY_SCHEDULED && !is_in_time(thread, activity->began, now)) {
            thread->totals->unstarted += activity->began < thread->ends_at;
            stop_client(thread, i, now);
        }
        if (is_on_a_timer(activity) && activity->wake_at <= now) {
            if (activity->state == ACTIVITY_SCHEDULED)
                begin_transaction(thread, thread->clients[i], activity, now);
            set_state(thread, activity, ACTIVITY_WAITING, now);
            if (!advance(thread, i, now, err))
                return false;
            now = clock_now();
        }
        if (is_on_a_timer(activity))
            *earliest = number_min(*earliest, activity->wake_at);
    }
    return true;
}

/*
 * Serves the timers, and tells how long the sockets may be waited for. The end of the phase is one
 * of the timers even when all clients are stalled, or the thread would miss that it was held open.
 */
static bool keep_time(ThreadState *thread, int64_t *timeout, Error *err)
{
    *timeout = POLLER_FOREVER;
    if (thread->on_a_timer == 0 && thread->phase->held_open == NULL)
        return true;
    note_time(thread, clock_now());
    int64_t earliest = thread->closed ? INT64_MAX : thread->ends_at;
    if (thread->on_a_timer > 0 && !serve_timers(thread, &earliest, err))
        return false;
    if (earliest != INT64_MAX)
        *timeout = number_max(earliest - clock_now(), 0);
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
    for (int32_t i = 0; thread->connect_each && i < thread->count; i++)
        disconnect(thread, i);
    const int64_t cpu_before = clock_thread_cpu();
    const int64_t began = clock_now();
    const bool has_end = phase->kind != PHASE_SLICE && phase->length > 0;
    thread->phase = phase;
    thread->totals = totals;
    thread->window = slice_join(slice, thread->count, began);
    thread->ends_at = has_end ? began + phase->length : INT64_MAX;
    thread->idle_by = began + phase->length + phase->until_idle;
    thread->closed = false;
    schedule_start(thread->schedule, phase, began);

    bool ok = true;
    for (int32_t i = 0; ok && i < thread->count; i++) {
        ClientActivity *activity = client_activity(thread->clients[i]);
        activity->started = 0;
        activity->stage = SLICE_CLIENT_NEW;
        const int64_t now = clock_now();
        choose_next(thread, i, now);
        ok = advance(thread, i, now, err);
    }
    while (ok && thread->working > 0 && !is_cancelled(thread)) {
        int64_t timeout;
        ok = keep_time(thread, &timeout, err) &&
             (thread->working == 0 || serve_sockets(thread, timeout, err));
    }
    const int64_t wall = clock_now() - began;
    totals->open += thread->closed ? thread->ends_at - began : wall;
    if (thread->closed)
        totals->unstarted += schedule_count_until(thread->schedule, thread->ends_at);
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

const RowCounts *thread_state_row_counts(const ThreadState *thread, size_t statement)
{
    return &thread->counts.rows[statement];
}
