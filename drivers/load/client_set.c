#include "load/client_set.h"

#include "base/interrupt.h"
#include "base/mem.h"
#include "server/conn.h"

#define LOOK_INTERVAL (50 * NS_PER_MS)

struct ClientSet {
    ThreadPool *pool;
    Client **clients;
    int32_t client_count;
    ThreadState **threads; /* one for each thread */
    int32_t thread_state_count;
    int64_t timeout;
    Watch watch; /* the caller's */
};

static bool connect_clients(ClientSet *client_set, const ClientSetOptions *options,
                            const ScriptSeed *seeds, Error *err)
{
    for (; client_set->client_count < options->clients; client_set->client_count++) {
        PGconn *conn = conn_open(options->endpoint, options->timeout, err);
        if (conn == NULL) {
            error_context(err, "client %d of %d", client_set->client_count + 1, options->clients);
            return false;
        }
        client_set->clients[client_set->client_count] = client_new(
            conn, options->program, &seeds[client_set->client_count], options->rows_required);
    }
    return true;
}

static int32_t first_client(const ClientSet *client_set, int32_t thread)
{
    return client_set->client_count * thread / thread_pool_size(client_set->pool);
}

ClientSet *client_set_new(ThreadPool *pool, const ClientSetOptions *options, Error *err)
{
    const int32_t threads = thread_pool_size(pool);
    ClientSet *client_set = mem_alloc(1, sizeof *client_set);
    client_set->pool = pool;
    client_set->timeout = options->timeout;
    client_set->clients = mem_alloc((size_t)options->clients, sizeof(Client *));
    client_set->threads = mem_alloc((size_t)threads, sizeof(ThreadState *));
    ScriptSeed *seeds = mem_alloc((size_t)options->clients, sizeof *seeds);
    script_state_seeds(options->seed, options->clients, seeds);

    bool ok = connect_clients(client_set, options, seeds, err);
    for (int32_t i = 0; ok && i < threads; i++) {
        const int32_t first = first_client(client_set, i);
        const int32_t count = first_client(client_set, i + 1) - first;
        client_set->threads[i] =
            thread_state_new(client_set->clients + first, seeds + first, count, options->program,
                             thread_pool_alarm(pool, i), err);
        ok = client_set->threads[client_set->thread_state_count++] != NULL;
    }
    free(seeds);
    if (ok)
        return client_set;
    client_set_free(client_set);
    return NULL;
}

void client_set_free(ClientSet *client_set)
{
    if (client_set == NULL)
        return;
    for (int32_t i = 0; i < client_set->thread_state_count; i++)
        thread_state_free(client_set->threads[i]);
    for (int32_t i = 0; i < client_set->client_count; i++)
        client_free(client_set->clients[i]);
    free(client_set->threads);
    free(client_set->clients);
    free(client_set);
}

/* The threads wait without a timer, which is cheaper, so the timeout is kept from here. */
static bool look(void *context, Error *err)
{
    const ClientSet *client_set = context;
    const int64_t limit = clock_now() - client_set->timeout;
    for (int32_t i = 0; i < client_set->thread_state_count; i++) {
        if (thread_state_oldest_start(client_set->threads[i]) < limit)
            return FAIL_HINT(err, ERROR_TIMEOUT, "--timeout sets the limit.",
                             "a transaction took longer than %g s",
                             clock_seconds(client_set->timeout));
    }
    return interrupt_check(err) && (client_set->watch.look == NULL ||
                                    client_set->watch.look(client_set->watch.context, err));
}

void client_set_join(ClientSet *client_set, const Watch *watch, Party *party)
{
    client_set->watch = watch != NULL ? *watch : (Watch){.interval = LOOK_INTERVAL};
    party->threads = client_set->threads;
    party->clients = client_set->client_count;
    party->watch = (Watch){look, client_set, client_set->watch.interval};
}

bool client_set_work(ClientSet *client_set, const Phase *phase, const Watch *watch,
                     PhaseTotals *totals, Error *err)
{
    if (!interrupt_check(err))
        return false;
    Party party = {0};
    client_set_join(client_set, watch, &party);
    size_t culprit = 0;
    const bool ok = thread_pool_work(client_set->pool, &party, 1, &(Relay){phase, &(size_t){0}, 1},
                                     &culprit, err);
    *totals = party.totals;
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
    for (int32_t i = 0; i < client_set->thread_state_count; i++)
        thread_state_add_latencies(client_set->threads[i], transactions, statements);
}

double client_set_rate(const ClientSet *client_set)
{
    double rate = 0;
    for (int32_t i = 0; i < client_set->thread_state_count; i++)
        rate += thread_state_rate(client_set->threads[i]);
    return rate;
}

bool client_set_never_found_rows(const ClientSet *client_set, size_t statement)
{
    int64_t found = 0;
    int64_t missed = 0;
    for (int32_t i = 0; i < client_set->thread_state_count; i++)
        thread_state_add_row_counts(client_set->threads[i], statement, &found, &missed);
    return found == 0 && missed > 0;
}
