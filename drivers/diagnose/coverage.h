/*
 * Counts how often some clients' transactions run each line that a patch changes.
 *
 * The server must have been launched with CHANGE_PROGRAM, from a build whose `change` has lines.
 * One server can be traced any number of times, one after another, each time with new connections.
 * Connections that were opened before coverage_begin() are not counted, so use one of those for any
 * other question. Nor is the opening of the clients' own, unless they connect for each transaction.
 */
#ifndef PARTBENCH_DIAGNOSE_COVERAGE_H
#define PARTBENCH_DIAGNOSE_COVERAGE_H

#include "builds/change.h"
#include "load/client_set.h"
#include "server/server.h"

typedef struct Tracing Tracing;

/* Connects the clients. */
MUST_CHECK Tracing *coverage_begin(const Server *server, ThreadPool *pool,
                                   const ClientSetOptions *options, Error *err);
/* Run any phases on these. Their totals give the number of transactions. */
ClientSet *coverage_clients(const Tracing *tracing);
/*
 * Disconnects and frees the clients. Gives, for each of the change's lines, the times that their
 * backends and parallel workers ran it. Call it after a failed phase too, with another Error.
 */
MUST_CHECK int64_t *coverage_end(Tracing *tracing, Error *err);

/* The functions that have changed lines, each once, and how often the busiest of those ran. */
typedef struct {
    const char *file;
    const char *function;
    int64_t count;
} FunctionCount;

FunctionCount *coverage_by_function(const Change *change, const int64_t *counts, size_t *count);

#endif
