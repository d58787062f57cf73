#include "server/server.h"

#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "server/conn.h"

#define START_PATIENCE (60 * NS_PER_S)

struct Server {
    Build *build;
    Remote *remote; /* or else all of the rest */
    Programs tools;
    Snapshot empty;
    Cluster *cluster;
    Pairs endpoint;
};

static bool open_own(Server *server, const char *spec, const SourceOptions *options,
                     Scratch *scratch, Error *err)
{
    server->build = build_resolve(spec, options, err);
    if (server->build == NULL || !programs_open(&server->tools, server->build, scratch, err) ||
        !snapshot_of_empty(&server->empty, &server->tools, err))
        return false;
    server->cluster = cluster_new(&server->tools, err);
    return server->cluster != NULL;
}

static bool open_running(Server *server, const char *uri, Error *err)
{
    server->remote = remote_open(uri, err);
    server->build = server->remote != NULL ? remote_describe(server->remote, err) : NULL;
    return server->build != NULL;
}

Server *server_open(const char *spec, const SourceOptions *options, Scratch *scratch, Error *err)
{
    Server *server = mem_alloc(1, sizeof *server);
    if (spec != NULL && uri_names_server(spec) ? open_running(server, spec, err)
                                               : open_own(server, spec, options, scratch, err))
        return server;
    server_close(server);
    return NULL;
}

void server_close(Server *server)
{
    if (server == NULL)
        return;
    remote_close(server->remote);
    cluster_free(server->cluster);
    snapshot_release(&server->empty);
    programs_close(&server->tools);
    build_free(server->build);
    pairs_free(&server->endpoint);
    free(server);
}

const Build *server_build(const Server *server)
{
    return server->build;
}

Remote *server_remote(const Server *server)
{
    return server->remote;
}

static bool read_settings(const Server *server, ServerSettings *found, Error *err)
{
    PGconn *conn = conn_open(server_endpoint(server), START_PATIENCE, err);
    PGresult *result = conn == NULL
                           ? NULL
                           : conn_query(conn,
                                        "SELECT lower(name), current_setting(name), "
                                        "context = 'internal', source IN ('default', 'override') "
                                        "FROM pg_settings ORDER BY 1",
                                        START_PATIENCE, err);
    for (int row = 0; row < PQntuples(result); row++) {
        const char *name = PQgetvalue(result, row, 0);
        if (str_equal(name, "debug_assertions"))
            found->assertions = str_equal(PQgetvalue(result, row, 1), "on");
        if (str_equal(PQgetvalue(result, row, 2), "t"))
            continue;
        pairs_set(&found->values, name, PQgetvalue(result, row, 1));
        if (str_equal(PQgetvalue(result, row, 3), "f"))
            list_add(&found->modified, name);
    }
    PQclear(result);
    PQfinish(conn);
    return result != NULL;
}

bool server_try_settings(Server *server, const Pairs *settings, ServerSettings *found, Error *err)
{
    *found = (ServerSettings){0};
    const bool ok = (server->remote != NULL || server_restore(server, &server->empty, err)) &&
                    server_launch(server, settings, err) &&
                    server_await(server, START_PATIENCE, err) && read_settings(server, found, err);
    server_halt(server);
    return ok;
}

void server_settings_free(ServerSettings *found)
{
    pairs_free(&found->values);
    list_free(&found->modified);
}

bool server_accepts(const Server *server, const char *name, const char *value)
{
    return server->remote == NULL && cluster_accepts(server->cluster, name, value);
}

bool server_stock(Server *server, const TablesJob *job, const Pairs *settings, Snapshot *stock,
                  Error *err)
{
    if (server->remote == NULL)
        return snapshot_of_tables(stock, &server->tools, &server->empty, job, settings, err);
    *stock = (Snapshot){0};
    return remote_build_tables(server->remote, job, &stock->facts, err);
}

bool server_restore(Server *server, const Snapshot *stock, Error *err)
{
    const char *database = pairs_get(&stock->facts, "database");
    if (server->remote != NULL)
        return remote_restore(server->remote, database, err);
    pairs_set_all(&server->endpoint, cluster_endpoint(server->cluster));
    if (database != NULL)
        pairs_set(&server->endpoint, "dbname", database);
    return cluster_restore(server->cluster, stock->image, err);
}

bool server_launch(Server *server, const Pairs *settings, Error *err)
{
    if (server->remote == NULL)
        return cluster_launch(server->cluster, settings, err);
    remote_use_settings(server->remote, settings);
    return true;
}

bool server_await(Server *server, int64_t patience, Error *err)
{
    return server->remote != NULL || cluster_await(server->cluster, patience, err);
}

const Pairs *server_endpoint(const Server *server)
{
    return server->remote != NULL ? remote_endpoint(server->remote) : &server->endpoint;
}

void server_halt(Server *server)
{
    if (server->remote != NULL)
        remote_end_sessions(server->remote);
    else
        cluster_halt(server->cluster);
}

int64_t server_memory(const Server *server)
{
    return server->remote != NULL ? 0 : cluster_memory(server->cluster);
}

bool server_has_crashed(Server *server)
{
    if (server->remote != NULL || cluster_has_ended(server->cluster, NS_PER_S))
        return true;
    /* Its postmaster may still be waiting for a backend that is slow to quit. */
    char *tail = file_tail(cluster_log(server->cluster), 40);
    const bool crashed = strstr(tail, "terminating any other active server processes") != NULL;
    free(tail);
    return crashed;
}

char *server_log_tail(const Server *server)
{
    if (server->remote != NULL)
        return str_copy("");
    /* A crash ends with a page of complaints from the other backends, so start at its cause. */
    Error ignored;
    Text log = {0};
    const char *cause = file_read(cluster_log(server->cluster), 16 * MEGABYTE, &log, &ignored)
                            ? strstr(text_string(&log), "was terminated by signal")
                            : NULL;
    char *tail = NULL;
    if (cause != NULL) {
        const char *start = cause;
        for (int32_t lines = 4; start > log.data && (start[-1] != '\n' || --lines > 0);)
            start--;
        const char *end = cause;
        for (int32_t lines = 3; *end != '\0' && (*end != '\n' || --lines > 0);)
            end++;
        tail = str_copy_bytes(start, (size_t)number_min(end - start, 2800));
    } else {
        tail = file_tail(cluster_log(server->cluster), 12);
    }
    text_free(&log);
    return tail;
}

static double occurrences(const char *text, const char *phrase)
{
    double count = 0;
    for (const char *at = strstr(text, phrase); at != NULL; at = strstr(at + 1, phrase))
        count++;
    return count;
}

bool server_work_done(const Server *server, PGconn *conn, int64_t patience, ServerWork *work,
                      Error *err)
{
    *work = (ServerWork){.checkpoints = NAN, .autovacuums = NAN};
    if (!conn_number(conn, "SELECT pg_current_wal_insert_lsn() - '0/0'", patience, &work->wal_bytes,
                     err))
        return false;
    if (server->remote != NULL)
        return conn_number(conn,
                           server->build->major >= 17
                               ? "SELECT num_timed + num_requested FROM pg_stat_checkpointer"
                               : "SELECT checkpoints_timed + checkpoints_req FROM pg_stat_bgwriter",
                           patience, &work->checkpoints, err) &&
               conn_number(
                   conn,
                   "SELECT coalesce(sum(pg_stat_get_autovacuum_count(oid) + "
                   "pg_stat_get_autoanalyze_count(oid)), 0) FROM pg_class WHERE relkind = 'r'",
                   patience, &work->autovacuums, err);
    /* Our own log tells at once what the statistics views tell half a second late. */
    Error ignored;
    Text log = {0};
    if (file_read(cluster_log(server->cluster), 16 * MEGABYTE, &log, &ignored)) {
        work->checkpoints = occurrences(text_string(&log), "checkpoint starting:");
        work->autovacuums = occurrences(text_string(&log), "LOG:  automatic ");
    }
    text_free(&log);
    return true;
}
