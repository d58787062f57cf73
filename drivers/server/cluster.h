/* One data directory of our own and its postmaster, which listens on a private socket only. */
#ifndef PARTBENCH_SERVER_CLUSTER_H
#define PARTBENCH_SERVER_CLUSTER_H

#include "base/tree.h"
#include "server/programs.h"

typedef struct Cluster Cluster;

/* It has no data yet. */
MUST_CHECK Cluster *cluster_new(const Programs *tools, Error *err);
/* Stops it and removes its files. */
void cluster_free(Cluster *cluster);

/* Checksums are otherwise as the build has them by default. */
MUST_CHECK bool cluster_initialise(Cluster *cluster, bool without_checksums, Error *err);
/* Makes its data the same as an image of a saved cluster's. It must be stopped. */
MUST_CHECK bool cluster_restore(Cluster *cluster, const TreeImage *image, Error *err);
/* Shuts it down cleanly and moves its data to `target`, with no old WAL. */
MUST_CHECK bool cluster_save(Cluster *cluster, const char *target, Error *err);

typedef struct {
    const Pairs *settings;
    const char *role;           /* that clients run as; NULL for ours */
    const Pairs *role_settings; /* its own, which SET ROLE does not bring */
    const char *program;        /* in the build's bin folder; NULL for postgres */
    const List *wrapper;        /* a command that runs it, or NULL */
    const char *preload;        /* one more library for it, or NULL */
    bool evicted;               /* whether its tables start out of the kernel's cache */
    uint64_t address_seed;      /* as a Command's */
} ClusterLaunch;

/*
 * Starts the postmaster with a new log, and returns at once. On Linux the server dies with the
 * calling thread.
 */
MUST_CHECK bool cluster_launch(Cluster *cluster, const ClusterLaunch *launch, Error *err);
MUST_CHECK bool cluster_await(Cluster *cluster, int64_t patience, Error *err);
/* Stops it at once, however stuck, without writing its buffers. */
void cluster_halt(Cluster *cluster);
/* Whether the postmaster ends within `patience`, as it does when any of its processes crashes. */
bool cluster_has_ended(Cluster *cluster, int64_t patience);

/* Whether a setting is one that keeps the cluster private and its log where we read it. */
bool cluster_owns_setting(const char *name);
/* Whether the build knows a setting and would take that value. The cluster must have data. */
bool cluster_accepts(const Cluster *cluster, const char *name, const char *value);

const Pairs *cluster_endpoint(const Cluster *cluster);
/* The postmaster, or 0. */
pid_t cluster_pid(const Cluster *cluster);
const char *cluster_log(const Cluster *cluster);
/* Since its launch, as confinement_refusals() gives them. */
List cluster_refusals(const Cluster *cluster);
/* The private memory of all of its processes, in bytes. */
int64_t cluster_memory(const Cluster *cluster);

#endif
