/*
 * Looks inside one transaction of a warm client. Each probe runs a script once more on the
 * client's own connection, with its own prepared statements, and rolls it back.
 */
#ifndef PARTBENCH_DIAGNOSE_PROBE_H
#define PARTBENCH_DIAGNOSE_PROBE_H

#include "load/client.h"

typedef struct {
    Client *client;
    const Program *program;
    size_t script;
    PGconn *monitor; /* another connection to the same database */
    int64_t timeout;
} Probe;

/* The relation locks held just before the commit. */
MUST_CHECK bool probe_locks(const Probe *probe, int64_t *held, int64_t *fast_path, Error *err);

typedef enum { PLAN_NOT_SEEN, PLAN_UNPREPARED, PLAN_CUSTOM, PLAN_GENERIC } PlanKind;

typedef struct {
    PlanKind kind;
    int64_t partitions; /* scanned after all pruning; -1 when it scans none */
    int64_t samples;    /* that the two times are medians of */
    double planning_ms;
    double execution_ms;
    char *text; /* the caller's */
} PlanSeen;

/* Fills in an item of `plans`, which starts zeroed, for each statement that has a plan. */
MUST_CHECK bool probe_plans(const Probe *probe, PlanSeen *plans, Error *err);

#endif
