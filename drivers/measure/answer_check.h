/* Has the two arms of a ratio run the same transactions, untimed, and saves any real difference. */
#ifndef PARTBENCH_MEASURE_ANSWER_CHECK_H
#define PARTBENCH_MEASURE_ANSWER_CHECK_H

#include "answers/answers.h"
#include "measure/arm_state.h"

/*
 * `states` has an item for each build. One that runs other SQL than the baseline, or has other
 * tables, is left out. A build whose part of the check cannot be completed fails. False if the run
 * must stop.
 */
MUST_CHECK bool answer_check_cell(RunState *run, ArmState *states, Error *err);
/*
 * The same between the cells of a comparison, for which `states` has an item for each arm. Arms
 * that were given other rows or other statements are left out.
 */
MUST_CHECK bool answer_check_designs(RunState *run, const Comparison *comparison, ArmState *states,
                                     Error *err);
/* For an arm whose server is not yet started. */
AnswerRequest answer_check_request(const Config *config, const ArmState *arm);

#endif
