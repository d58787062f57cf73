/* An arm that is being looked into, after its slices: its server, and its warm clients. */
#ifndef PARTBENCH_DIAGNOSE_TARGET_H
#define PARTBENCH_DIAGNOSE_TARGET_H

#include "load/client_set.h"
#include "plan/arm.h"
#include "server/server.h"
#include "store/facts.h"

typedef struct {
    const Arm *arm;
    const Program *program;
    Server *server;
    ClientSet *clients;
    PGconn *observer; /* an extra connection, for questions about the others */
    Monitor monitor;  /* for any load that is run */
    int64_t timeout;
    Facts *evidence;
    List *warnings; /* about the whole run */
} Target;

/* The process that serves one of its clients. */
static inline pid_t target_backend(const Target *target, int32_t client)
{
    return PQbackendPID(client_connection(client_set_client(target->clients, client)));
}

#endif
