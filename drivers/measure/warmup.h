/* Brings an arm's own connections to their steady state before anything is timed. */
#ifndef PARTBENCH_MEASURE_WARMUP_H
#define PARTBENCH_MEASURE_WARMUP_H

#include "measure/arm_round.h"

/*
 * Meeting a partition costs a backend about 0.1 ms. Where a transaction takes more seconds than
 * this, meeting them all would take long and change little.
 */
#define WARMUP_SLOW_TRANSACTION 1.5e-3

/*
 * Runs each statement past its sixth execution, where the server settles on a plan, then has each
 * backend meet each partition in use, with each script, and fills the buffers. Sets the arm's
 * latency.
 *
 * The clients run only the workload itself. One statement over all partitions would be quicker, but
 * would grow each backend's lock table and slow every later commit, which is an effect we measure.
 */
MUST_CHECK bool warmup_run(ArmRound *arm, Error *err);
/* The same by counts alone, so that it repeats exactly. The sweep ends after `most`. */
MUST_CHECK bool warmup_run_counted(const ArmState *state, ClientSet *clients, int64_t most,
                                   double *covered, Error *err);
/*
 * A sweep counts one partition for each transaction. This clears the scripts that it left too soon
 * only by that count, since their transactions all meet much the same partitions. It runs them
 * and rolls back, so it belongs after the arm's rows have been counted.
 */
MUST_CHECK bool warmup_revise_coverage(ArmRound *arm, Error *err);
/* Counts more transactions of the whole mix towards the partitions that each backend has met. */
void warmup_add_transactions(ArmRound *arm, int64_t transactions);
/* Records the share of its partitions that each backend had met when timing began. */
void warmup_note_coverage(ArmRound *arm, double share);

#endif
