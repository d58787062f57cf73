/* While a design is chosen: which ones have clearly lost, and which is the best so far. */
#ifndef PARTBENCH_MEASURE_LOSERS_H
#define PARTBENCH_MEASURE_LOSERS_H

#include "measure/arm_state.h"

/* Marks those of a block's arms that need no more rounds, after `done` of the `planned`. */
MUST_CHECK bool losers_drop(const RunState *run, ArmState *const *arms, size_t count, int32_t done,
                            int32_t planned, Error *err);
/*
 * The design to confirm against states[present]. It gives `count` if that arm is not the table as
 * it is, or if even the best design has surely lost to it.
 */
size_t losers_best_rival(const Config *config, const ArmState *states, size_t count,
                         size_t present);

#endif
