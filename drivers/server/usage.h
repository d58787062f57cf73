/* What a server has done and used so far. Only differences between two readings mean anything. */
#ifndef PARTBENCH_SERVER_USAGE_H
#define PARTBENCH_SERVER_USAGE_H

#include <libpq-fe.h>

#include "server/server.h"

/* What cannot be known is NAN. */
typedef struct {
    double checkpoints;
    double autovacuums;
    double wal_bytes;
    double transaction_ids; /* which only writers take. Read where `wal_bytes` is not known */
    /* Seconds of CPU, which add up to all that its processes have used. */
    double client_cpu; /* of the backends that were named, their I/O workers and the WAL writer */
    double other_cpu;  /* of the other processes that are alive, such as the checkpointer */
    double ended_cpu;  /* of those that have ended, such as parallel and autovacuum workers */
    bool fsync;        /* whether it is one of our own, and flushes what it writes */
} ServerUsage;

/* `conn` is any connection to it, and `backends` are the processes that serve the clients. */
MUST_CHECK bool server_usage(const Server *server, PGconn *conn, int64_t patience,
                             const pid_t *backends, size_t backend_count, ServerUsage *usage,
                             Error *err);
ServerUsage server_usage_between(const ServerUsage *before, const ServerUsage *after);
/* Where its WAL has got to, in bytes. NAN if it refuses to say, as Aurora does. */
MUST_CHECK bool server_wal_position(PGconn *conn, int64_t patience, double *bytes, Error *err);

#endif
