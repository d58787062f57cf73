/* The timed part of a round, in which its arms take turns. */
#ifndef PARTBENCH_MEASURE_SLICES_H
#define PARTBENCH_MEASURE_SLICES_H

#include "measure/arm_round.h"

/*
 * Times each arm for `seconds`, in one slice if `unbroken`. On a failure, *culprit is the arm, and
 * no arm's figures hold.
 */
MUST_CHECK bool slices_take(ArmRound *const *arms, size_t count, double seconds, bool unbroken,
                            size_t *culprit, Error *err);

#endif
