/*
 * One build's server, whether it is a cluster of ours or one that was already running. A round is
 * restore, launch, await, use, halt.
 */
#ifndef PARTBENCH_SERVER_SERVER_H
#define PARTBENCH_SERVER_SERVER_H

#include <libpq-fe.h>

#include "server/remote.h"
#include "dataset/snapshot.h"

typedef struct Server Server;

/* Finds, fetches or compiles the build, or connects to it. A NULL spec is the machine's. */
MUST_CHECK Server *server_open(const char *spec, const SourceOptions *options, Scratch *scratch,
                               Error *err);
void server_close(Server *server);

const Build *server_build(const Server *server);
/* NULL for a cluster of ours. */
Remote *server_remote(const Server *server);

typedef struct {
    Pairs values;  /* of every setting that can be changed, as SHOW gives them */
    List modified; /* the names of those that are not at their built-in default */
    bool assertions;
} ServerSettings;

/* Starts the server without tables under `settings`, and reads back what it made of them. */
MUST_CHECK bool server_try_settings(Server *server, const Pairs *settings, ServerSettings *found,
                                    Error *err);
void server_settings_free(ServerSettings *found);
/* Only after server_try_settings(). Always false for a running server. */
bool server_accepts(const Server *server, const char *name, const char *value);

/* Makes tables ready, from the cache if it can. Any thread may call it. */
MUST_CHECK bool server_stock(Server *server, const TablesJob *job, const Pairs *settings,
                             Snapshot *stock, Error *err);
/* Puts the data back to those tables as they were built. Any thread may call it. */
MUST_CHECK bool server_restore(Server *server, const Snapshot *stock, Error *err);
MUST_CHECK bool server_launch(Server *server, const Pairs *settings, Error *err);
MUST_CHECK bool server_await(Server *server, int64_t patience, Error *err);
const Pairs *server_endpoint(const Server *server);
void server_halt(Server *server);

/* Private bytes of all its processes; 0 when it is not ours. */
int64_t server_memory(const Server *server);
/* After a lost connection: whether the whole server went down. */
bool server_has_crashed(Server *server);
/* The caller's copy of the end of its log, or "" when it is not ours. */
char *server_log_tail(const Server *server);

typedef struct {
    double checkpoints;
    double autovacuums;
    double wal_bytes;
} ServerWork;

/* Running totals, of which only differences mean anything. */
MUST_CHECK bool server_work_done(const Server *server, PGconn *conn, int64_t patience,
                                 ServerWork *work, Error *err);

#endif
