/* One connection running a program's scripts, as a state machine that never blocks. */
#ifndef PARTBENCH_LOAD_CLIENT_H
#define PARTBENCH_LOAD_CLIENT_H

#include <libpq-fe.h>

#include "load/client_types.h"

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
ClientTrips client_trips(const Client *client);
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

#endif
