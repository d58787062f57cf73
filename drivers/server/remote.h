/*
 * A server that is already running. We work only in databases that we create and drop, and never
 * change its configuration. The password stays in memory.
 */
#ifndef PARTBENCH_SERVER_REMOTE_H
#define PARTBENCH_SERVER_REMOTE_H

#include <libpq-fe.h>

#include "builds/build.h"
#include "server/uri.h"

typedef struct Remote Remote;

/* Reads libpq's environment and files now, and never again. */
MUST_CHECK Remote *remote_open(const char *uri, Error *err);
/* Drops our databases, also after an interrupt. Warns of any that it cannot. */
void remote_close(Remote *remote);

/* What the server tells of itself. It has no programs. Release it with build_free(). */
MUST_CHECK Build *remote_describe(Remote *remote, Error *err);
/* Whether a pooler stands between, so that PQbackendPID() names no process of the server. */
bool remote_is_pooled(const Remote *remote);
bool remote_is_same_server(const Remote *a, const Remote *b);
/*
 * Names the setting and the value that are needed when there is no room for that many. *room_for
 * is how many connections we could have.
 */
MUST_CHECK bool remote_check_room(Remote *remote, int64_t connections, int64_t locks,
                                  int64_t *room_for, Error *err);

/* Any thread may call the rest. */

/* To the URI's own database. After a crash it waits a while for the server to come back. */
MUST_CHECK PGconn *remote_connect(Remote *remote, Error *err);
/* The endpoint for a database of ours, or NULL for the URI's, with session settings. */
Pairs remote_endpoint(const Remote *remote, const char *database, const Pairs *settings);

/* The name for a new database, which remote_close() will drop. */
char *remote_name_database(Remote *remote);
/* A copy of another of ours, or with NULL an empty one in our own clusters' locale. */
MUST_CHECK bool remote_create_database(Remote *remote, const char *name, const char *template,
                                       Error *err);
/* An empty one, with what follows its name in CREATE DATABASE. */
MUST_CHECK bool remote_create_database_as(Remote *remote, const char *name, const char *clause,
                                          Error *err);
/* Has the endpoint's sessions start with these settings too. */
void remote_add_options(Pairs *endpoint, const Pairs *settings);
MUST_CHECK bool remote_drop_database(Remote *remote, const char *name, Error *err);
/* Ends our sessions in one database of ours, or with NULL in all. They may be stuck. */
MUST_CHECK bool remote_end_sessions(Remote *remote, const char *database, Error *err);

/* The id that the server will give to the next transaction that writes. */
MUST_CHECK bool remote_next_transaction_id(PGconn *conn, int64_t patience, double *id, Error *err);

/* One arm's working database: a copy of a dataset, made again when it has been written. */
typedef struct RemoteCopy RemoteCopy;

RemoteCopy *remote_copy_new(Remote *remote);

/* Makes it a fresh copy of that database, unless nothing has written while it was in use. */
MUST_CHECK bool remote_copy_restore(RemoteCopy *copy, const char *database, Error *err);
/* The settings are for new sessions of ours alone. */
MUST_CHECK bool remote_copy_begin_use(RemoteCopy *copy, const Pairs *settings, Error *err);
/* While it is in use. Before the first restore, this is the URI's own database. */
const Pairs *remote_copy_endpoint(const RemoteCopy *copy);
/* Ends our sessions in it. */
void remote_copy_end_use(RemoteCopy *copy);

#endif
