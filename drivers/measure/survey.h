/* Loads the user's setup before the plan is final, and asks it what the plan must know. */
#ifndef PARTBENCH_MEASURE_SURVEY_H
#define PARTBENCH_MEASURE_SURVEY_H

#include "measure/run_state.h"

/* Where the run's plan needs one, gives the run a plan that fits the answers. */
MUST_CHECK bool survey_take(RunState *run, Error *err);

#endif
