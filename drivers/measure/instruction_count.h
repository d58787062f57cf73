/* Counts the instructions that each build of a cell runs for the same transactions, untimed. */
#ifndef PARTBENCH_MEASURE_INSTRUCTION_COUNT_H
#define PARTBENCH_MEASURE_INSTRUCTION_COUNT_H

#include "measure/arm_state.h"

/* Fails, as ERROR_INPUT, when this machine or one of the builds gives no way to count them. */
MUST_CHECK bool instruction_count_check(const RunState *run, Error *err);
/* `states` has an item for each build. One that crashes here fails. False if the run must stop. */
MUST_CHECK bool instruction_count_cell(RunState *run, ArmState *states, Error *err);

#endif
