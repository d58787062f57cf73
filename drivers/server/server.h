/*
 * Where one arm's clients connect: a cluster of ours, or a database of ours on a running server. A
 * round is restore, launch, await, use, halt.
 */
#ifndef PARTBENCH_SERVER_SERVER_H
#define PARTBENCH_SERVER_SERVER_H

#include "server/cluster.h"
#include "server/installation.h"

typedef struct Server Server;

/* It has no data yet. */
MUST_CHECK Server *server_new(const Installation *installation, Error *err);
void server_free(Server *server);
const Installation *server_installation(const Server *server);
/* NULL on a running server. */
Cluster *server_cluster(const Server *server);

/* Data to start from: a stopped cluster's files and a database in it, or a template database. */
typedef struct {
    const TreeImage *image; /* NULL on a running server */
    const char *database;   /* NULL for the one that the server came with */
} ServerData;

/* Puts the data back as it was. Any thread may call it. */
MUST_CHECK bool server_restore(Server *server, const ServerData *data, Error *err);
/* Whether that is what it last restored, which makes the next restore cheap. */
bool server_last_held(const Server *server, const ServerData *data);
/* A running server takes only the settings, for our own sessions. */
MUST_CHECK bool server_launch(Server *server, const ClusterLaunch *launch, Error *err);
MUST_CHECK bool server_await(Server *server, int64_t patience, Error *err);
const Pairs *server_endpoint(const Server *server);
/* The same for the workload, which runs as the launch's role. */
const Pairs *server_client_endpoint(const Server *server);
void server_halt(Server *server);

/* Private bytes of all its processes; 0 when it is not ours. */
int64_t server_memory(const Server *server);
/* After a lost connection: whether the whole server went down. */
bool server_has_crashed(Server *server);
/* A copy of the end of its log, or "" when it is not ours. */
char *server_log_tail(const Server *server);
/* Gives a failure a hint, if the server was kept from reaching outside. It may be NULL. */
void server_explain(const Server *server, Error *failure);

#endif
