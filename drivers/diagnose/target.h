/* An arm that is being looked into, after its slices: its server, and its warm clients. */
#ifndef PARTBENCH_DIAGNOSE_TARGET_H
#define PARTBENCH_DIAGNOSE_TARGET_H

#include "base/host.h"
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

/* How many of its clients keep a connection between transactions. */
static inline int32_t target_connected_clients(const Target *target)
{
    return target->clients != NULL && !target->options.connect_each ? target->arm->cell->clients
                                                                    : 0;
}

/* The process that serves one of its clients. */
static inline pid_t target_backend(const Target *target, int32_t client)
{
    return PQbackendPID(client_connection(client_set_client(target->clients, client)));
}

/* The most private memory that any of its clients' backends has held, or -1 if that is unknown. */
static inline int64_t target_peak_memory(const Target *target)
{
    int64_t peak = -1;
    if (server_cluster(target->server) == NULL || target->clients == NULL ||
        target->options.connect_each)
        return peak;
    for (int32_t i = 0; i < target->options.clients; i++)
        peak = number_max(peak, host_process_peak_memory(target_backend(target, i)));
    return peak;
}

#endif
