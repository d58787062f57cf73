/* The figures that a run can compare. */
#ifndef PARTBENCH_PLAN_METRIC_H
#define PARTBENCH_PLAN_METRIC_H

#include <stdbool.h>

typedef enum {
    METRIC_TPS,
    METRIC_SERVER_CPU, /* microseconds for each transaction */
    METRIC_INSTRUCTIONS,
    METRIC_PLANNING, /* milliseconds, as are the rest */
    METRIC_P99,
    METRIC_MAX,
    METRIC_COUNT,
} Metric;

#define METRIC_NAMES "tps server-cpu instructions planning p99 max"

/* In percent. Counts of instructions repeat so well that the usual margin would hide changes. */
#define METRIC_INSTRUCTIONS_MARGIN 0.1

/* As --metric and ratios.csv call it. */
const char *metric_name(Metric metric);
/* METRIC_TPS for a name that is none. */
Metric metric_find(const char *name);
/* For a sentence: "server CPU", "p99 latency". */
const char *metric_phrase(Metric metric);
bool metric_is_a_cost(Metric metric);

#endif
