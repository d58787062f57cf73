/*
 * One arm's unbroken turn under a rate, beside an action, or in steady state. Every transaction is
 * timed, and the series is saved as it goes.
 */
#ifndef PARTBENCH_MEASURE_SERIES_TURN_H
#define PARTBENCH_MEASURE_SERIES_TURN_H

#include "measure/arm_round.h"

/* It lasts longer than `seconds` if its action does. */
MUST_CHECK bool series_turn_take(ArmRound *arm, double seconds, Error *err);

#endif
