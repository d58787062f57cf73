/*
 * Connections and queries that always give up: after `patience` nanoseconds (ERROR_TIMEOUT), or
 * when we are interrupted. An endpoint is a set of libpq keywords and their values.
 */
#ifndef PARTBENCH_SERVER_CONN_H
#define PARTBENCH_SERVER_CONN_H

#include <libpq-fe.h>
#include <stdint.h>

#include "base/clock.h"
#include "base/list.h"

/* For work whose length nobody can tell, such as copying a database. */
#define CONN_PATIENT (NS_PER_S * 3600 * 24 * 7)

/* Notices are dropped. */
MUST_CHECK PGconn *conn_open(const Pairs *endpoint, int64_t patience, Error *err);
/* Its parts, for a caller with an event loop: the start, and the error if PQconnectPoll() fails. */
PGconn *conn_start(const Pairs *endpoint);
void conn_describe_refusal(const PGconn *conn, Error *err);
/* The last result of whatever was just sent, or NULL if any part failed. */
MUST_CHECK PGresult *conn_await(PGconn *conn, int64_t patience, Error *err);
MUST_CHECK PGresult *conn_query(PGconn *conn, const char *sql, int64_t patience, Error *err);
MUST_CHECK bool conn_execute(PGconn *conn, const char *sql, int64_t patience, Error *err);
/* The first field of the first row, which must be a number. */
MUST_CHECK bool conn_number(PGconn *conn, const char *sql, int64_t patience, double *value,
                            Error *err);
/* Adds each row's first two fields as a name and its value. */
MUST_CHECK bool conn_pairs(PGconn *conn, const char *sql, int64_t patience, Pairs *pairs,
                           Error *err);
/*
 * The process that serves the connection now. A pooler makes up the id that PQbackendPID() gives,
 * and may change the process once the transaction ends. Asking takes no lock.
 */
MUST_CHECK bool conn_backend_pid(PGconn *conn, int64_t patience, int32_t *pid, Error *err);
/* The SQL literal. It needs no connection, since some SQL is made before there is one. */
char *conn_literal(const char *text);

/* Says why `result`, which may be NULL, failed: ERROR_CRASH if the connection is lost. */
void conn_describe_failure(const PGconn *conn, const PGresult *result, Error *err);

/* From now on this thread's waits ignore an interrupt, so that it can clean up after one. */
void conn_ignore_interrupt(void);

/* Whether the value of this libpq keyword must be kept out of files and command lines. */
bool conn_is_secret(const char *keyword);
/* For psql or pgbench: a connection string. The password goes to `env` instead. */
char *conn_string_for_child(const Pairs *endpoint, Pairs *env);
/*
 * So that pgbench or psql in a shell command of `psql` is the build's, and comes to that database.
 * `bindir` is "" for a running server.
 */
void conn_add_shell_environment(const Pairs *endpoint, const char *bindir, const char *psql,
                                Pairs *env);
/* Removes libpq's variables from our environment, where PGHOSTADDR could redirect any endpoint. */
void conn_forget_environment(void);

#endif
