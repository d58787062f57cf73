/* Connects an arm's clients, and runs arms in turn on the pool's threads. */
#include "load/client_set.h"

#include "base/interrupt.h"
#include "base/mem.h"
#include "load/thread_state.h"
#include "load/turns.h"
#include "server/conn.h"

#define DEFAULT_CHECK_INTERVAL (50 * NS_PER_MS)
#define EMPTY_QUERY_PATIENCE (10 * NS_PER_S)

struct ClientSet {
    ThreadPool *pool;
    Client **clients;
    int32_t client_count;
    ThreadState **threads;
    int32_t thread_count;
    int64_t timeout;
    size_t script_count;
    Pairs endpoint;
    bool reconnects; /* after each call that runs phases */
};

/* What the threads share during one call of client_sets_take_turns(). */
typedef struct {
    ThreadPool *pool;
    const ArmLoad *arms;
    size_t arm_count;
    bool *has_turn; /* for each arm */
    const size_t *order;
    size_t turn_count;
    Turns *turns;
    PhaseTotals **totals; /* for each thread, then each arm */
    size_t culprit;
} TurnsTask;

static bool fail_at_client(const ClientSet *client_set, int32_t index, Error *err)
{
    error_context(err, "client %d of %d", index + 1, client_set->client_count);
    return false;
}

static bool connect_clients(ClientSet *client_set, Error *err)
{
    for (int32_t i = 0; i < client_set->client_count; i++) {
        if (!client_connect(client_set->clients[i], client_set->timeout, err))
            return fail_at_client(client_set, i, err);
    }
    return true;
}

/* A full session pool lets a client log in, and then holds its first query until another leaves. */
static bool check_all_are_served(const ClientSet *client_set, Error *err)
{
    const int64_t patience = number_min(client_set->timeout, EMPTY_QUERY_PATIENCE);
    for (int32_t i = 0; i < client_set->client_count; i++) {
        if (conn_execute(client_connection(client_set->clients[i]), "", patience, err))
            continue;
        if (err->kind == ERROR_TIMEOUT)
            error_hint(err,
                       "If this is a pooler in session mode, its pool needs room for all clients "
                       "and for partbench's own connections. Use fewer clients, a larger pool, "
                       "or pooling by transaction.");
        return fail_at_client(client_set, i, err);
    }
    return true;
}

static int32_t first_client(const ClientSet *client_set, int32_t thread)
{
    return client_set->client_count * thread / client_set->thread_count;
}

ClientSet *client_set_new(ThreadPool *pool, const ClientSetOptions *options, Error *err)
{
    const int32_t threads = options->threads;
    if (threads < 1 || threads > thread_pool_size(pool) || threads > options->clients) {
        error_set(err, ERROR_INPUT, "cannot run %d clients on %d of %d threads", options->clients,
                  threads, thread_pool_size(pool));
        return NULL;
    }
    ClientSet *client_set = mem_alloc(1, sizeof *client_set);
    client_set->pool = pool;
    client_set->thread_count = threads;
    client_set->timeout = options->timeout;
    client_set->script_count = program_script_count(options->program);
    pairs_set_all(&client_set->endpoint, options->endpoint);
    client_set->reconnects = options->connect_each && !options->single_phase;
    client_set->clients = mem_alloc((size_t)options->clients, sizeof(Client *));
    client_set->threads = mem_alloc((size_t)threads, sizeof(ThreadState *));
    ScriptSeed *seeds = mem_alloc((size_t)options->clients, sizeof *seeds);
    script_state_seeds(options->seed, options->clients, seeds);

    const ClientOptions each = {.program = options->program,
                                .endpoint = &client_set->endpoint,
                                .rows_required = options->rows_required,
                                .continue_on_error = options->continue_on_error};
    for (; client_set->client_count < options->clients; client_set->client_count++)
        client_set->clients[client_set->client_count] =
            client_new(&each, &seeds[client_set->client_count]);

    bool ok = connect_clients(client_set, err) && (options->single_phase || options->connect_each ||
                                                   check_all_are_served(client_set, err));
    for (int32_t i = 0; ok && i < threads; i++) {
        const int32_t first = first_client(client_set, i);
        const ThreadStateOptions share = {.program = options->program,
                                          .clients = client_set->clients + first,
                                          .count = first_client(client_set, i + 1) - first,
                                          .index = i,
                                          .first_client = first,
                                          .all_clients = options->clients,
                                          .connect_each = options->connect_each,
                                          .single_phase = options->single_phase,
                                          .max_tries = options->max_tries,
                                          .seed = ~seeds[first].choice_seed,
                                          .cancellation = thread_pool_cancellation(pool, i)};
        client_set->threads[i] = thread_state_new(&share, err);
        ok = client_set->threads[i] != NULL;
    }
    mem_free(seeds);
    if (ok)
        return client_set;
    client_set_free(client_set);
    return NULL;
}

void client_set_free(ClientSet *client_set)
{
    if (client_set == NULL)
        return;
    for (int32_t i = 0; i < client_set->thread_count; i++)
        thread_state_free(client_set->threads[i]);
    for (int32_t i = 0; i < client_set->client_count; i++)
        client_free(client_set->clients[i]);
    pairs_free(&client_set->endpoint);
    mem_free(client_set->threads);
    mem_free(client_set->clients);
    mem_free(client_set);
}

/* The threads wait without a timer, which is cheaper, so the timeout is kept from here. */
static bool check_arm(const ArmLoad *arm, Error *err)
{
    const ClientSet *client_set = arm->clients;
    const int64_t limit = clock_now() - client_set->timeout;
    for (int32_t i = 0; i < client_set->thread_count; i++) {
        if (thread_state_oldest_start(client_set->threads[i]) < limit)
            return FAIL_HINT(err, ERROR_TIMEOUT, "--timeout sets the limit.",
                             "a transaction took longer than %g s",
                             clock_seconds(client_set->timeout));
    }
    return interrupt_check(err) &&
           (arm->monitor.check == NULL || arm->monitor.check(arm->monitor.context, err));
}

static void fail_arm(TurnsTask *task, size_t arm, const Error *why)
{
    if (thread_pool_cancel(task->pool, why))
        task->culprit = arm;
}

static bool check_arms(void *context, Error *err)
{
    TurnsTask *task = context;
    for (size_t i = 0; i < task->arm_count; i++) {
        if (task->has_turn[i] && !check_arm(&task->arms[i], err)) {
            fail_arm(task, i, err);
            return false;
        }
    }
    return true;
}

static void take_turns(void *context, int32_t thread)
{
    TurnsTask *task = context;
    const atomic_bool *cancelled = thread_pool_cancellation(task->pool, thread).requested;
    Error err;
    for (size_t turn = 0; turn < task->turn_count; turn++) {
        const size_t index = task->order[turn];
        const ArmLoad *arm = &task->arms[index];
        if (thread >= arm->clients->thread_count)
            continue;
        Slice *slice = turns_enter(task->turns, turn, thread);
        if (!*cancelled && !thread_state_run(arm->clients->threads[thread], &arm->phase, slice,
                                             &task->totals[thread][index], &err))
            fail_arm(task, index, &err);
        turns_leave(task->turns, turn, thread);
    }
}

static int64_t check_interval(const Monitor *monitor)
{
    return monitor->interval > 0 ? monitor->interval : DEFAULT_CHECK_INTERVAL;
}

static bool check_rates(const ArmLoad *arm, Error *err)
{
    const ClientSet *client_set = arm->clients;
    return arm->phase.script_rates == NULL ||
           (size_t)client_set->client_count >= client_set->script_count ||
           FAIL_HINT(err, ERROR_INPUT, "A script with its own rate needs a client of its own.",
                     "%zu scripts have rates, which needs at least as many clients, and not %d",
                     client_set->script_count, client_set->client_count);
}

/* Adds the totals of a thread that ran at the same time as those already in `into`. */
static void add_thread_totals(PhaseTotals *into, const PhaseTotals *from)
{
    into->transactions += from->transactions;
    into->deadlocks += from->deadlocks;
    into->serialization_failures += from->serialization_failures;
    into->other_failures += from->other_failures;
    into->retried += from->retried;
    into->retries += from->retries;
    into->busy += from->busy;
    into->succeeded += from->succeeded;
    into->ended += from->ended;
    into->skipped += from->skipped;
    into->unstarted += from->unstarted;
    into->late += from->late;
    into->lag += from->lag;
    into->lag_max = number_max(into->lag_max, from->lag_max);
    into->longest = number_max(into->longest, from->longest);
    into->slowest_pace = number_max(into->slowest_pace, from->slowest_pace);
    into->wall = number_max(into->wall, from->wall);
    into->open = number_max(into->open, from->open);
    into->connecting += from->connecting;
    into->cpu += from->cpu;
    into->busiest_cpu = number_max(into->busiest_cpu, from->busiest_cpu);
    for (size_t i = 0; i < PHASE_TRACE_POINTS; i++) {
        into->trace[i].transactions += from->trace[i].transactions;
        into->trace[i].busy += from->trace[i].busy;
    }
}

bool client_sets_take_turns(ArmLoad *arms, size_t arm_count, const size_t *order, size_t turn_count,
                            size_t *culprit, Error *err)
{
    for (size_t i = 0; i < arm_count; i++)
        arms[i].totals = (PhaseTotals){0};
    if (turn_count == 0)
        return true;
    for (size_t turn = 0; turn < turn_count; turn++) {
        if (!check_rates(&arms[order[turn]], err)) {
            *culprit = order[turn];
            return false;
        }
    }
    ThreadPool *pool = arms[order[0]].clients->pool;
    const int32_t threads = thread_pool_size(pool);
    TurnsTask task = {.pool = pool,
                      .arms = arms,
                      .arm_count = arm_count,
                      .has_turn = mem_alloc(arm_count, sizeof(bool)),
                      .order = order,
                      .turn_count = turn_count,
                      .turns = turns_new(turn_count),
                      .totals = mem_alloc((size_t)threads, sizeof(PhaseTotals *)),
                      .culprit = order[0]};
    Monitor monitor = {check_arms, &task, INT64_MAX};
    for (size_t turn = 0; turn < turn_count; turn++) {
        const ArmLoad *arm = &arms[order[turn]];
        task.has_turn[order[turn]] = true;
        turns_add(task.turns, &arm->phase, arm->clients->thread_count);
        monitor.interval = number_min(monitor.interval, check_interval(&arm->monitor));
    }
    for (int32_t thread = 0; thread < threads; thread++)
        task.totals[thread] = mem_alloc(arm_count, sizeof(PhaseTotals));

    bool ok = interrupt_check(err) && thread_pool_run(pool, take_turns, &task, &monitor, err);
    for (size_t i = 0; ok && i < arm_count; i++) {
        task.culprit = i;
        ok = !task.has_turn[i] || !arms[i].clients->reconnects ||
             connect_clients(arms[i].clients, err);
    }
    if (!ok)
        *culprit = task.culprit;
    for (int32_t thread = 0; thread < threads; thread++) {
        for (size_t i = 0; i < arm_count; i++)
            add_thread_totals(&arms[i].totals, &task.totals[thread][i]);
        mem_free(task.totals[thread]);
    }
    mem_free(task.totals);
    turns_free(task.turns);
    mem_free(task.has_turn);
    return ok;
}

bool client_set_run(ClientSet *client_set, const Phase *phase, const Monitor *monitor,
                    PhaseTotals *totals, Error *err)
{
    ArmLoad arm = {.clients = client_set, .phase = *phase};
    if (monitor != NULL)
        arm.monitor = *monitor;
    const bool ok = client_sets_take_turns(&arm, 1, &(size_t){0}, 1, &(size_t){0}, err);
    *totals = arm.totals;
    return ok;
}

Client *client_set_client(const ClientSet *client_set, int32_t index)
{
    return client_set->clients[index];
}

int32_t client_set_thread_of(const ClientSet *client_set, int32_t index)
{
    int32_t thread = 0;
    while (index >= first_client(client_set, thread + 1))
        thread++;
    return thread;
}

void client_set_add_latencies(const ClientSet *client_set, Histogram *transactions,
                              Histogram *statements)
{
    for (int32_t i = 0; i < client_set->thread_count; i++)
        thread_state_add_latencies(client_set->threads[i], transactions, statements);
}

double client_set_rate(const ClientSet *client_set)
{
    double rate = 0;
    for (int32_t i = 0; i < client_set->thread_count; i++)
        rate += thread_state_rate(client_set->threads[i]);
    return rate;
}

const char *client_set_first_failure(const ClientSet *client_set)
{
    const char *message = NULL;
    for (int32_t i = 0; message == NULL && i < client_set->client_count; i++)
        message = client_first_failure(client_set->clients[i]);
    return message;
}

RowCounts client_set_row_counts(const ClientSet *client_set, size_t statement)
{
    RowCounts sum = {0};
    for (int32_t i = 0; i < client_set->thread_count; i++)
        row_counts_add(&sum, thread_state_row_counts(client_set->threads[i], statement));
    return sum;
}
