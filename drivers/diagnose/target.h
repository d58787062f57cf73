/* An arm that is being looked into, after its slices: its server, and its warm clients. */
#ifndef PARTBENCH_DIAGNOSE_TARGET_H
#define PARTBENCH_DIAGNOSE_TARGET_H

#include "load/client_set.h"
#include "plan/arm.h"
#include "server/server.h"
#include "store/facts.h"
#include "diagnose/probe.h"

typedef struct {
    const Arm *arm;
    const Program *program;
    Server *server;
    ThreadPool *pool;
    ClientSetOptions options; /* that its clients were, or will be, connected with */
    ClientSet *clients;
    PGconn *observer; /* an extra connection, for questions about the others */
    Monitor monitor;  /* for any load that is run */
    int64_t timeout;
    Facts *evidence;
    List *warnings; /* about the whole run */
} Target;

/* A probe on the first client of a set. */
static inline Probe target_probe(const Target *target, const ClientSet *clients)
{
    return (Probe){.client = client_set_client(clients, 0),
                   .program = target->program,
                   .script = target->arm->workload->main_script,
                   .monitor = target->observer,
                   .timeout = target->timeout};
}

/* The process that serves one of its clients. */
static inline pid_t target_backend(const Target *target, int32_t client)
{
    return PQbackendPID(client_connection(client_set_client(target->clients, client)));
}

#endif
