/* The servers of a run. They outlive a comparison, since restoring the same tables is cheap. */
#ifndef PARTBENCH_SERVER_SERVER_POOL_H
#define PARTBENCH_SERVER_SERVER_POOL_H

#include "server/server.h"

/* Starts as {0}. */
typedef struct {
    Server **servers;
    size_t count;
} ServerPool;

typedef struct {
    const Installation *installation;
    ServerData data;
    Server *server; /* filled in */
} ServerRequest;

/* Gives each request a server of its own, for use until the next call. All must be halted. */
MUST_CHECK bool server_pool_assign(ServerPool *pool, ServerRequest *requests, size_t count,
                                   Error *err);
void server_pool_free(ServerPool *pool);

#endif
