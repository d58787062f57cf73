/* An arm's server, run from the program that counts a patch's lines. It is never timed. */
#ifndef PARTBENCH_MEASURE_TRACED_SERVER_H
#define PARTBENCH_MEASURE_TRACED_SERVER_H

#include "measure/arm_state.h"

typedef struct {
    const ArmState *arm;
    ThreadPool *pool;
    ClientSetOptions options;
} TracedServer;

typedef bool TracedWork(TracedServer *server, void *context, Error *err);
typedef bool TracedLoad(ClientSet *clients, void *context, Error *err);

/*
 * Starts it on fresh data, does the work, and stops it. If that fails, the arm goes on: there is a
 * warning, and *traced is false.
 */
MUST_CHECK bool traced_server_run(RunState *run, ArmState *arm, TracedWork *work, void *context,
                                  bool *traced, Error *err);
/* How often each changed line ran under that load, on new connections. */
MUST_CHECK int64_t *traced_server_count(const TracedServer *server, TracedLoad *load, void *context,
                                        Error *err);

#endif
