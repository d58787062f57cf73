#include "server/server.h"

#include <string.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "server/confinement.h"

struct Server {
    const Installation *installation;
    Cluster *cluster;
    RemoteCopy *copy; /* when there is no cluster */
    ServerData held;
    Pairs endpoint;
    Pairs client_endpoint;
};

Server *server_new(const Installation *installation, Error *err)
{
    Server *server = mem_alloc(1, sizeof *server);
    server->installation = installation;
    if (installation->remote != NULL)
        server->copy = remote_copy_new(installation->remote);
    else
        server->cluster = cluster_new(&installation->programs, err);
    if (server->copy != NULL || server->cluster != NULL)
        return server;
    return NULL;
}

void server_free(Server *server)
{
    if (server == NULL)
        return;
    cluster_free(server->cluster);
}

const Installation *server_installation(const Server *server)
{
    return server->installation;
}

Cluster *server_cluster(const Server *server)
{
    return server->cluster;
}

static bool restore(Server *server, const ServerData *data, Error *err)
{
    server->held = *data;
    if (server->copy != NULL)
        return data->database == NULL || remote_copy_restore(server->copy, data->database, err);
    pairs_set_all(&server->endpoint, cluster_endpoint(server->cluster));
    if (data->database != NULL)
        pairs_set(&server->endpoint, "dbname", data->database);
    return cluster_restore(server->cluster, data->image, err);
}

bool server_restore(Server *server, const ServerData *data, Error *err)
{
    Arena *callers = arena_switch(arena_of(server));
    const bool ok = restore(server, data, err);
    arena_switch(callers);
    return ok;
}

bool server_last_held(const Server *server, const ServerData *data)
{
    return server->held.image == data->image && server->held.database == data->database;
}

/* Nobody has told us the role's password on a running server, so a session of ours becomes it. */
static void choose_client_endpoint(Server *server, const ClusterLaunch *launch)
{
    Pairs endpoint = {0};
    pairs_set_all(&endpoint, server_endpoint(server));
    if (launch->role != NULL && server->copy == NULL) {
        pairs_set(&endpoint, "user", launch->role);
    } else if (launch->role != NULL) {
        Pairs settings = {0};
        pairs_set_all(&settings, launch->role_settings);
        pairs_set(&settings, "role", launch->role);
        remote_add_options(&endpoint, &settings);
    }
    Arena *callers = arena_switch(arena_of(server));
    pairs_free(&server->client_endpoint);
    pairs_set_all(&server->client_endpoint, &endpoint);
    arena_switch(callers);
}

bool server_launch(Server *server, const ClusterLaunch *launch, Error *err)
{
    if (launch->role != NULL && server->copy != NULL &&
        remote_is_pooled(server->installation->remote))
        return FAIL_HINT(err, ERROR_INPUT, "Name the role in the build's URI instead.",
                         "a pooler does not pass on --role");
    const bool ok = server->copy != NULL
                        ? remote_copy_begin_use(server->copy, launch->settings, err)
                        : cluster_launch(server->cluster, launch, err);
    choose_client_endpoint(server, launch);
    return ok;
}

const Pairs *server_client_endpoint(const Server *server)
{
    return &server->client_endpoint;
}

bool server_await(Server *server, int64_t patience, Error *err)
{
    return server->copy != NULL || cluster_await(server->cluster, patience, err);
}

const Pairs *server_endpoint(const Server *server)
{
    return server->copy != NULL ? remote_copy_endpoint(server->copy) : &server->endpoint;
}

void server_halt(Server *server)
{
    if (server->copy != NULL)
        remote_copy_end_use(server->copy);
    else
        cluster_halt(server->cluster);
}

int64_t server_memory(const Server *server)
{
    return server->copy != NULL ? 0 : cluster_memory(server->cluster);
}

bool server_has_crashed(Server *server)
{
    if (server->copy != NULL || cluster_has_ended(server->cluster, NS_PER_S))
        return true;
    /* Its postmaster may still be waiting for a backend that is slow to quit. */
    char *tail = file_tail(cluster_log(server->cluster), 40);
    return strstr(tail, "terminating any other active server processes") != NULL;
}

char *server_log_tail(const Server *server)
{
    if (server->copy != NULL)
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
    return tail;
}

void server_explain(const Server *server, Error *failure)
{
    if (server == NULL || server->cluster == NULL || failure->kind == ERROR_INTERRUPTED)
        return;
    const List refusals = cluster_refusals(server->cluster);
    if (refusals.count > 0 && failure->hint[0] == '\0')
        confinement_explain(&refusals, failure);
}
