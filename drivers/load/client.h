/* One connection running a program's scripts, as a state machine that never blocks. */
#ifndef PARTBENCH_LOAD_CLIENT_H
#define PARTBENCH_LOAD_CLIENT_H

#include <libpq-fe.h>

#include "base/number.h"
#include "lang/script_state.h"
#include "load/slice.h"
#include "stats/histogram.h"

typedef enum {
    CLIENT_WAITS_FOR_INPUT,
    CLIENT_WAITS_FOR_ROOM, /* to send the rest; input must be read meanwhile */
    CLIENT_SLEEPS,         /* until client_wake_time() */
    CLIENT_SUCCEEDED,
    CLIENT_DEADLOCKED, /* and rolled back */
    CLIENT_NOT_SERIALIZABLE,
    CLIENT_FAILED, /* by any other SQL error, where that is allowed */
    CLIENT_BROKEN, /* for good, and the error says why */
} ClientProgress;

/* What a client counts as it goes, in arrays with an item for each statement. */
typedef struct {
    Histogram *latencies; /* NULL while the transaction is not timed */
    int64_t *found_nothing;
    int64_t *found_rows;
} StatementCounts;

typedef enum {
    ACTIVITY_IDLE,      /* done with this phase */
    ACTIVITY_SCHEDULED, /* its next transaction is due at `wake_at` */
    ACTIVITY_SLEEPING,  /* in a \sleep until `wake_at` */
    ACTIVITY_WAITING,   /* for the server */
} ActivityState;

/* The part of a client that is kept by the thread that drives it. */
typedef struct {
    ActivityState state;
    SliceClient stage;
    bool timed; /* the present transaction */
    size_t script;
    int64_t retries;
    int64_t wake_at;
    int64_t first_try;
    int64_t began;                 /* or was due to, under a schedule */
    _Atomic int64_t waiting_since; /* read by the timeout's check; INT64_MAX when not waiting */
    int64_t started;               /* transactions in this phase */
    int64_t transactions;          /* timed and successful, in all phases */
    int64_t busy;                  /* ns in timed transactions, in all phases */
    Rng script_rng;
    size_t next_key;
} ClientActivity;

typedef struct Client Client;

typedef struct {
    const Program *program;
    const Pairs *endpoint; /* must outlive the client */
    bool rows_required;    /* a statement that finds no row breaks the client */
    bool continue_on_error;
} ClientOptions;

/* It has no connection yet. */
Client *client_new(const ClientOptions *options, const ScriptSeed *seed);
void client_free(Client *client);

/* Waits for a connection, unless there is one. Without one, a transaction opens its own. */
MUST_CHECK bool client_connect(Client *client, int64_t patience, Error *err);
void client_disconnect(Client *client);
/* While this is true, client_advance() may close the socket and open another. */
bool client_is_connecting(const Client *client);
/* The ns that the present transaction spent on that. */
int64_t client_connection_time(const Client *client);
/* The message of the first error that it went on after, or NULL. */
const char *client_first_failure(const Client *client);

PGconn *client_connection(const Client *client);
ScriptState *client_script_state(const Client *client);
ClientActivity *client_activity(Client *client);
bool client_has_prepared(const Client *client, size_t statement);
Label client_prepared_name(size_t statement);
int64_t client_wake_time(const Client *client);

/* Starts one pass through a script. Nothing is sent until client_advance(). */
void client_begin(Client *client, size_t script, const StatementCounts *counts);
/* Starts the pass that has just failed again. */
void client_retry(Client *client);
/* Call it when the socket is readable, whatever the client is doing. */
MUST_CHECK bool client_read(Client *client, Error *err);
/* Goes as far as it can without waiting. */
ClientProgress client_advance(Client *client, int64_t now, Error *err);

/* Sends a step's SQL as the protocol does, or plainly when it has not been prepared. */
MUST_CHECK bool client_send(Client *client, const Step *step);
/* Does a statement's \gset or \aset from its result. */
MUST_CHECK bool client_store(Client *client, size_t statement, const PGresult *result, Error *err);

#endif
