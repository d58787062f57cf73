/* Under --production, warms an arm's buffers until its rate of blocks read has stopped falling. */
#ifndef PARTBENCH_MEASURE_HIT_RATE_H
#define PARTBENCH_MEASURE_HIT_RATE_H

#include "measure/arm_round.h"

/* Also sets the arm's `longest_turn`, if its tables grow. */
MUST_CHECK bool hit_rate_settle(ArmRound *arm, Error *err);

#endif
