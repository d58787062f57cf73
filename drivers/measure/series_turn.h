/*
 * An arm's turns under a rate, beside an action, or in steady state. Every transaction is timed,
 * and the series is saved as it goes.
 */
#ifndef PARTBENCH_MEASURE_SERIES_TURN_H
#define PARTBENCH_MEASURE_SERIES_TURN_H

#include "measure/turn.h"

/* One unbroken turn, which lasts longer than planned if its action does. */
extern const TurnOps series_turn_ops;
/* Slices of a rate's schedule, each of which lasts until its queue is empty. */
extern const TurnOps series_slices_ops;

#endif
