/* All the clients of one server, shared out among a pool's threads. */
#ifndef PARTBENCH_LOAD_CLIENT_SET_H
#define PARTBENCH_LOAD_CLIENT_SET_H

#include "load/thread_pool.h"

typedef struct {
    const Program *program;
    const Pairs *endpoint;
    int32_t clients; /* no fewer than the pool has threads */
    uint64_t seed;   /* as pgbench's --random-seed */
    bool rows_required;
    int64_t timeout; /* ns, for a connection or a transaction */
} ClientSetOptions;

typedef struct ClientSet ClientSet;

/* Connects every client, or none. */
MUST_CHECK ClientSet *client_set_new(ThreadPool *pool, const ClientSetOptions *options, Error *err);
void client_set_free(ClientSet *client_set);

/*
 * Fails, for good, when any client does, when a transaction passes the timeout, when `watch`
 * (which may be NULL) says so, or on an interrupt. So no figure ever comes from fewer clients.
 */
MUST_CHECK bool client_set_work(ClientSet *client_set, const Phase *phase, const Watch *watch,
                                PhaseTotals *totals, Error *err);

/* For thread_pool_work(), when several teams take turns. The party fails as client_set_work() does.
 */
void client_set_join(ClientSet *client_set, const Watch *watch, Party *party);

Client *client_set_client(const ClientSet *client_set, int32_t index);
/* Which of the pool's threads drives that client. */
int32_t client_set_thread_of(const ClientSet *client_set, int32_t index);
/* Adds those of all timed transactions so far. */
void client_set_add_latencies(const ClientSet *client_set, Histogram *transactions,
                              Histogram *statements);
/* The sum of each client's own timed transactions a second. */
double client_set_rate(const ClientSet *client_set);
/* Whether a statement has run and has never found a row. */
bool client_set_never_found_rows(const ClientSet *client_set, size_t statement);

#endif
