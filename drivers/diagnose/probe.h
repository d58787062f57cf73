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

/* Runs the next transaction once beforehand, so that it finds its partitions met. */
MUST_CHECK bool probe_rehearse(const Probe *probe, Error *err);
/* The relation locks held just before the commit. */
MUST_CHECK bool probe_locks(const Probe *probe, int64_t *held, int64_t *fast_path, Error *err);
/*
 * Whether the transaction uses a table whose row-level security does not apply to the client. A
 * script that cannot be probed is taken to use every table.
 */
MUST_CHECK bool probe_bypasses_policy(const Probe *probe, bool *bypasses, Error *err);
/*
 * The chance that a partition which one transaction locks is also locked by another, from a few
 * of them. 0 if they lock none.
 */
MUST_CHECK bool probe_recurrence(const Probe *probe, double *chance, Error *err);

typedef struct {
    /* Called before each statement that has a plan. */
    bool (*visit)(const Probe *probe, const Step *step, void *context, Error *err);
    void *context;
    /* Such a statement then runs only if its result is needed, and the probe passes commits. */
    bool replaces;
} ProbeVisitor;

MUST_CHECK bool probe_visit(const Probe *probe, const ProbeVisitor *visitor, Error *err);
/* Whether a probe failed only since the script cannot run in one transaction block. */
bool probe_is_unfit(const Error *err);
/* Whether its first word is one of `words`. */
bool probe_sql_starts_with(const char *sql, const char *words);

#endif
