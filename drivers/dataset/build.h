/* Gets the wanted tables ready on every build, several at a time. */
#ifndef PARTBENCH_DATASET_BUILD_H
#define PARTBENCH_DATASET_BUILD_H

#include "measure/run_state.h"

/*
 * Builds each Dataset that is wanted. One that a server fails to make gets its `failure`, and the
 * run goes on. A mistake in the user's own SQL fails the call.
 */
MUST_CHECK bool dataset_build(RunState *fleet, Error *err);

/* Rough costs of building tables with that many partitions. */
double dataset_seconds(int32_t parts);
int64_t dataset_bytes(int32_t parts);

#endif
