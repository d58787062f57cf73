/* --driver pgbench: one build's turn in a round is one run of stock pgbench. */
#ifndef PARTBENCH_MEASURE_PGBENCH_H
#define PARTBENCH_MEASURE_PGBENCH_H

#include "measure/lane.h"

/* Fills in the lane's sample and latencies. pgbench runs for whole seconds, at least one. */
MUST_CHECK bool pgbench_measure(Lane *lane, double seconds, Error *err);

#endif
