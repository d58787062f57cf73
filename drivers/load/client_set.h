/* All the clients of one arm, shared out among the first of a pool's threads. */
#ifndef PARTBENCH_LOAD_CLIENT_SET_H
#define PARTBENCH_LOAD_CLIENT_SET_H

#include "load/client.h"
#include "load/phase.h"
#include "load/thread_pool.h"

typedef struct {
    const Program *program;
    const Pairs *endpoint;
    int32_t clients;
    int32_t threads; /* from 1 to the pool's size, and no more than `clients` */
    uint64_t seed;   /* as pgbench's --random-seed */
    bool rows_required;
    int64_t timeout; /* ns, for a connection or a transaction */
    /*
     * As pgbench -C: each transaction opens a connection, inside its own time. After each call that
     * runs phases, a client is given a new one that it only keeps until the next.
     */
    bool connect_each;
    int64_t max_tries;      /* after a deadlock or a serialization failure; 0 or 1 for no retry */
    bool continue_on_error; /* any other SQL error fails only its transaction */
    /*
     * The set will run one phase, so a client disconnects as soon as it is done. That lets a
     * session pool serve those that were queueing. Any other set is refused if some must queue.
     */
    bool single_phase;
} ClientSetOptions;

typedef struct ClientSet ClientSet;

/* Connects every client, or none. */
MUST_CHECK ClientSet *client_set_new(ThreadPool *pool, const ClientSetOptions *options, Error *err);
void client_set_free(ClientSet *client_set);

/*
 * Runs one phase. Fails, for good, when any client does, when a transaction passes the timeout,
 * when `monitor` (which may be NULL) says so, or on an interrupt. So no figure ever comes from
 * fewer clients.
 */
MUST_CHECK bool client_set_run(ClientSet *client_set, const Phase *phase, const Monitor *monitor,
                               PhaseTotals *totals, Error *err);

/* One arm among those that take turns. */
typedef struct {
    ClientSet *clients;
    Phase phase;        /* what it runs in each of its turns */
    Monitor monitor;    /* may be {0} */
    PhaseTotals totals; /* set to the sum of its turns */
} ArmLoad;

/*
 * Gives a turn to each arm that `order` indexes. Their client sets must share one pool. Nothing is
 * timed while another turn has a transaction in flight, and the threads that an arm does not use
 * are blocked during its turn. All monitors are called throughout, at the shortest of their
 * intervals. An arm with no turn only has its totals zeroed.
 *
 * An arm fails as in client_set_run(). The first to fail is put in *culprit and ends all turns,
 * since its server may go on working through the others'. No arm's clients can run after that.
 */
MUST_CHECK bool client_sets_take_turns(ArmLoad *arms, size_t arm_count, const size_t *order,
                                       size_t turn_count, size_t *culprit, Error *err);

Client *client_set_client(const ClientSet *client_set, int32_t index);
/* Which of the pool's threads drives that client. */
int32_t client_set_thread_of(const ClientSet *client_set, int32_t index);
/* Adds those of all timed transactions so far. */
void client_set_add_latencies(const ClientSet *client_set, Histogram *transactions,
                              Histogram *statements);
/* The sum of each client's own timed transactions a second. */
double client_set_rate(const ClientSet *client_set);
/* The message of one of the errors that `continue_on_error` let pass, or NULL. */
const char *client_set_first_failure(const ClientSet *client_set);
RowCounts client_set_row_counts(const ClientSet *client_set, size_t statement);

#endif
