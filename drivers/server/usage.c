#include "server/usage.h"

#include <math.h>
#include <string.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/host.h"
#include "base/mem.h"
#include "base/number.h"
#include "server/conn.h"

/* Our own log tells at once what the statistics views tell half a second late. */
static void read_log(const Cluster *cluster, ServerUsage *usage)
{
    FILE *log = fopen(cluster_log(cluster), "re");
    if (log == NULL)
        return;
    usage->checkpoints = usage->autovacuums = 0;
    for (char line[1024]; fgets(line, sizeof line, log) != NULL;) {
        usage->checkpoints += strstr(line, "checkpoint starting:") != NULL;
        usage->autovacuums += strstr(line, "LOG:  automatic ") != NULL;
    }
    fclose(log);
}

static bool read_views(PGconn *conn, int64_t patience, ServerUsage *usage, Error *err)
{
    return conn_number(conn,
                       PQserverVersion(conn) >= 170000
                           ? "SELECT num_timed + num_requested FROM pg_stat_checkpointer"
                           : "SELECT checkpoints_timed + checkpoints_req FROM pg_stat_bgwriter",
                       patience, &usage->checkpoints, err) &&
           conn_number(conn,
                       "SELECT coalesce(sum(pg_stat_get_autovacuum_count(oid) + "
                       "pg_stat_get_autoanalyze_count(oid)), 0) FROM pg_class WHERE relkind = 'r'",
                       patience, &usage->autovacuums, err);
}

/* `observer` is the backend that answers our own questions, whose work is nobody's cost. */
static void read_cpu(pid_t postmaster, pid_t observer, const Pairs *helpers, const pid_t *backends,
                     size_t backend_count, ServerUsage *usage)
{
    const int64_t ended = host_ended_children_cpu(postmaster);
    if (ended < 0)
        return;
    size_t count = 0;
    HostChild *children = host_children(postmaster, 0, &count);
    int64_t clients = 0;
    int64_t others = number_max(host_process_cpu(postmaster), 0);
    for (const HostChild *child = children; child < children + count; child++) {
        size_t place = 0;
        while (place < backend_count && backends[place] != child->pid)
            place++;
        if (child->pid != observer)
            *(place < backend_count || pairs_get(helpers, number_int(child->pid).text) != NULL
                  ? &clients
                  : &others) += number_max(host_process_cpu(child->pid), 0);
    }
    mem_free(children);
    usage->client_cpu = clock_seconds(clients);
    usage->other_cpu = clock_seconds(others);
    usage->ended_cpu = clock_seconds(ended);
}

bool server_wal_position(PGconn *conn, int64_t patience, double *bytes, Error *err)
{
    if (conn_number(conn, "SELECT pg_current_wal_insert_lsn() - '0/0'", patience, bytes, err))
        return true;
    *bytes = NAN;
    return err->kind == ERROR_SQL;
}

bool server_usage(const Server *server, PGconn *conn, int64_t patience, const pid_t *backends,
                  size_t backend_count, ServerUsage *usage, Error *err)
{
    const Cluster *cluster = server_cluster(server);
    *usage = (ServerUsage){NAN, NAN, NAN, NAN, NAN, NAN, NAN, false};
    if (cluster != NULL) {
        Pairs helpers = {0};
        double flushes = 0;
        if (!conn_number(conn, "SELECT current_setting('fsync')::bool::int", patience, &flushes,
                         err) ||
            !conn_pairs(conn,
                        "SELECT pid, backend_type FROM pg_stat_get_activity(NULL) "
                        "WHERE backend_type IN ('walwriter', 'io worker')",
                        patience, &helpers, err))
            return false;
        read_cpu(cluster_pid(cluster), PQbackendPID(conn), &helpers, backends, backend_count,
                 usage);
        read_log(cluster, usage);
        usage->fsync = flushes > 0;
    }
    return server_wal_position(conn, patience, &usage->wal_bytes, err) &&
           (!isnan(usage->wal_bytes) ||
            remote_next_transaction_id(conn, patience, &usage->transaction_ids, err)) &&
           (cluster != NULL || read_views(conn, patience, usage, err));
}

ServerUsage server_usage_between(const ServerUsage *before, const ServerUsage *after)
{
    return (ServerUsage){.checkpoints = after->checkpoints - before->checkpoints,
                         .autovacuums = after->autovacuums - before->autovacuums,
                         .wal_bytes = after->wal_bytes - before->wal_bytes,
                         .transaction_ids = after->transaction_ids - before->transaction_ids,
                         .client_cpu = after->client_cpu - before->client_cpu,
                         .other_cpu = after->other_cpu - before->other_cpu,
                         .ended_cpu = after->ended_cpu - before->ended_cpu,
                         .fsync = after->fsync};
}
