#include "server/server_pool.h"

#include "base/arena.h"
#include "base/mem.h"
#include "base/parallel.h"

#define MOST_REMOVERS 8

/* The servers before *taken are spoken for. With `held`, only one that has the same data will do.
 */
static Server *take_idle(ServerPool *pool, size_t *taken, const ServerRequest *request, bool held)
{
    for (size_t i = *taken; i < pool->count; i++) {
        Server *server = pool->servers[i];
        if (server_installation(server) == request->installation &&
            (!held || server_last_held(server, &request->data))) {
            pool->servers[i] = pool->servers[*taken];
            pool->servers[(*taken)++] = server;
            return server;
        }
    }
    return NULL;
}

static bool add_server(ServerPool *pool, const Installation *installation, Error *err)
{
    Arena *callers = arena_switch(arena_of_run());
    Server *server = server_new(installation, err);
    if (server != NULL) {
        pool->servers = mem_grow(pool->servers, pool->count, sizeof(Server *));
        pool->servers[pool->count++] = server;
    }
    arena_switch(callers);
    return server != NULL;
}

bool server_pool_assign(ServerPool *pool, ServerRequest *requests, size_t count, Error *err)
{
    size_t taken = 0;
    for (size_t i = 0; i < count; i++)
        requests[i].server = take_idle(pool, &taken, &requests[i], true);
    for (ServerRequest *request = requests; request < requests + count; request++) {
        while (request->server == NULL &&
               (request->server = take_idle(pool, &taken, request, false)) == NULL) {
            if (!add_server(pool, request->installation, err))
                return false;
        }
    }
    return true;
}

static void free_server(void *context, size_t index)
{
    server_free(((ServerPool *)context)->servers[index]);
}

void server_pool_free(ServerPool *pool)
{
    /* Removing thousands of files mostly waits for the disk. */
    parallel_run(pool->count, MOST_REMOVERS, free_server, pool);
    *pool = (ServerPool){0};
}
