/* Gets the wanted tables ready on every build, several at a time. */
#ifndef PARTBENCH_DATASET_STOCKING_H
#define PARTBENCH_DATASET_STOCKING_H

#include "measure/fleet.h"

/*
 * Builds each Stock that is wanted. One that a server fails to make gets its `failure`, and the
 * run goes on. A mistake in the user's own SQL fails the call.
 */
MUST_CHECK bool stocking_build(Fleet *fleet, Error *err);

/* Rough costs of building tables with that many partitions. */
double stocking_seconds(int32_t parts);
int64_t stocking_bytes(int32_t parts);

#endif
