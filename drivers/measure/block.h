/* Measures the arms of one block, round after round, and saves each round as it ends. */
#ifndef PARTBENCH_MEASURE_BLOCK_H
#define PARTBENCH_MEASURE_BLOCK_H

#include "measure/arm_state.h"

/* Called after each round, with the share that is done. */
typedef struct {
    void (*report)(void *context, double share);
    void *context;
} ProgressReport;

/*
 * `states` has an item for each of the comparison's arms. It goes on from the rounds that they
 * have, and saves the outcomes of those that fail. Designs that clearly lose leave the block. Fails
 * only if the run must stop.
 */
MUST_CHECK bool block_measure(RunState *run, const Comparison *comparison, ArmState *states,
                              Block *block, ProgressReport progress, Error *err);

#endif
