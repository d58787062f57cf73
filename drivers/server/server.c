#include "server/server.h"

#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "server/remote_copy.h"

struct Server {
    const Installation *installation;
    Cluster *cluster;
    RemoteCopy *copy; /* when there is no cluster */
    ServerData held;
    Pairs endpoint;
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
    free(server);
    return NULL;
}

void server_free(Server *server)
{
    if (server == NULL)
        return;
    remote_copy_free(server->copy);
    cluster_free(server->cluster);
    pairs_free(&server->endpoint);
    free(server);
}

const Installation *server_installation(const Server *server)
{
    return server->installation;
}

Cluster *server_cluster(const Server *server)
{
    return server->cluster;
}

bool server_restore(Server *server, const ServerData *data, Error *err)
{
    server->held = *data;
    if (server->copy != NULL)
        return data->database == NULL || remote_copy_restore(server->copy, data->database, err);
    pairs_set_all(&server->endpoint, cluster_endpoint(server->cluster));
    if (data->database != NULL)
        pairs_set(&server->endpoint, "dbname", data->database);
    return cluster_restore(server->cluster, data->image, err);
}

bool server_last_held(const Server *server, const ServerData *data)
{
    return server->held.image == data->image && server->held.database == data->database;
}

bool server_launch(Server *server, const ClusterLaunch *launch, Error *err)
{
    return server->copy != NULL ? remote_copy_begin_use(server->copy, launch->settings, err)
                                : cluster_launch(server->cluster, launch, err);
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
    const bool crashed = strstr(tail, "terminating any other active server processes") != NULL;
    free(tail);
    return crashed;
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
    text_free(&log);
    return tail;
}
