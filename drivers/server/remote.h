/*
 * A server that is already running. We work only in databases that we create and drop, and never
 * change its configuration. The password stays in memory.
 */
#ifndef PARTBENCH_SERVER_REMOTE_H
#define PARTBENCH_SERVER_REMOTE_H

#include "builds/build.h"
#include "dataset/tables.h"
#include "server/uri.h"

typedef struct Remote Remote;

/* Reads libpq's environment and files now, and never again. */
MUST_CHECK Remote *remote_open(const char *uri, Error *err);
/* Drops our databases, also after an interrupt. Warns of any that it cannot. */
void remote_close(Remote *remote);

/* What the server tells of itself. It has no programs. Release it with build_free(). */
MUST_CHECK Build *remote_describe(Remote *remote, Error *err);
bool remote_is_same_server(const Remote *a, const Remote *b);
/* Names the setting and the value that are needed when there is no room for that many. */
MUST_CHECK bool remote_check_room(Remote *remote, int64_t connections, int64_t locks, Error *err);

/* Builds tables in a new database, whose name is the fact "database". Any thread may call it. */
MUST_CHECK bool remote_build_tables(Remote *remote, const TablesJob *job, Pairs *facts, Error *err);
/* Makes the working database a fresh copy of that one, unless nothing has written since it was. */
MUST_CHECK bool remote_restore(Remote *remote, const char *database, Error *err);
/* Ends our own sessions, which may be stuck. */
void remote_end_sessions(Remote *remote);

/* For new sessions of ours alone. */
void remote_use_settings(Remote *remote, const Pairs *settings);
/* The working database, or the URI's own before the first restore. */
const Pairs *remote_endpoint(const Remote *remote);

#endif
