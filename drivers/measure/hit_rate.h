/*
 * Runs an arm's load until its rate of blocks read has stopped falling: under --production, and
 * where pg_prewarm cannot fill its buffers.
 */
#ifndef PARTBENCH_MEASURE_HIT_RATE_H
#define PARTBENCH_MEASURE_HIT_RATE_H

#include "measure/arm_round.h"

/* Under --production it also sets the arm's `longest_turn`, if its tables grow. */
MUST_CHECK bool hit_rate_settle(ArmRound *arm, Error *err);

#endif
