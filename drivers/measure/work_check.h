/* Notices a round whose statements touched no rows, or stopped touching them. */
#ifndef PARTBENCH_MEASURE_WORK_CHECK_H
#define PARTBENCH_MEASURE_WORK_CHECK_H

#include "measure/arm_round.h"

/* Call it right after the timed part. It adds any such statement to the round's evidence. */
MUST_CHECK bool work_check_round(ArmRound *arm, Error *err);

#endif
