/* Rough estimates of a run's time and disk space. They start no server and change nothing. */
#ifndef PARTBENCH_PLAN_FORECAST_H
#define PARTBENCH_PLAN_FORECAST_H

#include "base/text.h"
#include "plan/inputs.h"

/* Of wall time, with its tables ready. */
double forecast_cell_seconds(const Inputs *inputs, const Job *job);
/* What --dry-run prints. */
MUST_CHECK bool forecast_describe(const Inputs *inputs, Text *output, Error *err);

#endif
