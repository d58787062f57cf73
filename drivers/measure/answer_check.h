/* Has the builds of one cell run the same transactions, untimed, and saves any real difference. */
#ifndef PARTBENCH_MEASURE_ANSWER_CHECK_H
#define PARTBENCH_MEASURE_ANSWER_CHECK_H

#include "measure/arm_state.h"

/*
 * `states` has an item for each build. One that runs other SQL than the baseline, or has other
 * tables, is left out. A build that crashes or hangs here fails. False if the run must stop.
 */
MUST_CHECK bool answer_check_cell(RunState *run, ArmState *states, Error *err);

#endif
