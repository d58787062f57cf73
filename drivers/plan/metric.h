/* The figures that a run can compare. */
#ifndef PARTBENCH_PLAN_METRIC_H
#define PARTBENCH_PLAN_METRIC_H

typedef enum { METRIC_TPS, METRIC_COUNT } Metric;

const char *metric_name(Metric metric);

#endif
