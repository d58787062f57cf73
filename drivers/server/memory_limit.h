/* Keeps a server within its memory limit. */
#ifndef PARTBENCH_SERVER_MEMORY_LIMIT_H
#define PARTBENCH_SERVER_MEMORY_LIMIT_H

#include "server/server_pool.h"

/* The first three are the caller's to fill in. */
typedef struct {
    int64_t bytes; /* 0 for no limit */
    const Server *server;
    const ServerPool *pool; /* with all the servers that share the machine */
    int64_t counted_at;
    int64_t others; /* the private memory of all other processes, at that time */
} MemoryLimit;

/* Fails with ERROR_MEMORY. It is cheap far from the limit. */
MUST_CHECK bool memory_limit_check(MemoryLimit *limit, Error *err);

/* The memory that servers can have now, in bytes. */
int64_t memory_limit_usable(void);
/* For each server, when none was chosen. */
int64_t memory_limit_default(size_t builds);

#endif
