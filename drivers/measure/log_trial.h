/* Fits a log's transactions to the setup's tables: gives their inserts new keys, and tries each. */
#ifndef PARTBENCH_MEASURE_LOG_TRIAL_H
#define PARTBENCH_MEASURE_LOG_TRIAL_H

#include "measure/arm_state.h"

/* The arm's server must be up. The kinds that fail there are taken out of `log`. */
MUST_CHECK bool log_trial_run(RunState *run, const ArmState *arm, LogSample *log, Error *err);

#endif
