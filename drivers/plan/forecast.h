/* Rough estimates of a run's time and disk space. They start no server and change nothing. */
#ifndef PARTBENCH_PLAN_FORECAST_H
#define PARTBENCH_PLAN_FORECAST_H

#include "base/text.h"
#include "plan/plan.h"

/* Of wall time, with its tables ready. */
double forecast_seconds(const Config *config, const Comparison *comparison);
/* What --dry-run prints. */
MUST_CHECK bool forecast_describe(const Plan *plan, Text *output, Error *err);

#endif
