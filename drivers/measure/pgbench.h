/* --driver pgbench: one arm's turn in a round is one run of stock pgbench. */
#ifndef PARTBENCH_MEASURE_PGBENCH_H
#define PARTBENCH_MEASURE_PGBENCH_H

#include "measure/arm_round.h"

/* Fills in the arm's sample and latencies. pgbench runs for whole seconds, at least one. */
MUST_CHECK bool pgbench_measure(ArmRound *arm, double seconds, Error *err);
/* The same, but the arm keeps only the count of what was committed. */
MUST_CHECK bool pgbench_run_untimed(ArmRound *arm, double seconds, Error *err);

#endif
