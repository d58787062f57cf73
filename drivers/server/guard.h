/* Keeps a server within its memory limit. */
#ifndef PARTBENCH_SERVER_GUARD_H
#define PARTBENCH_SERVER_GUARD_H

#include "measure/fleet.h"

/* Starts as {fleet, server}. */
typedef struct {
    const Fleet *fleet;
    const Server *server;
    int64_t counted_at;
    int64_t others; /* the private memory of all other processes, at that time */
} Guard;

/* Takes a Guard, and suits a Watch. Fails with ERROR_MEMORY. It is cheap far from the limit. */
MUST_CHECK bool guard_look(void *context, Error *err);

#endif
