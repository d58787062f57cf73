/* --driver pgbench: one build's turn in a round is one run of stock pgbench. */
#ifndef PARTBENCH_RUN_PGBENCH_H
#define PARTBENCH_RUN_PGBENCH_H

#include "run/lane.h"

/* Fills in the lane's sample and latencies. pgbench runs for whole seconds, at least one. */
MUST_CHECK bool pgbench_measure(Lane *lane, double seconds, Error *err);

#endif
