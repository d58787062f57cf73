/* The plans of a probe's statements, and the time that planning takes, by EXPLAIN. */
#ifndef PARTBENCH_DIAGNOSE_EXPLAIN_H
#define PARTBENCH_DIAGNOSE_EXPLAIN_H

#include "diagnose/probe.h"

typedef enum { PLAN_NOT_SEEN, PLAN_UNPREPARED, PLAN_CUSTOM, PLAN_GENERIC } PlanKind;

typedef struct {
    PlanKind kind;
    int64_t partitions; /* scanned after all pruning; -1 when it scans none */
    int64_t samples;    /* that the two times are medians of */
    double planning_ms;
    double execution_ms; /* NAN where the script itself only explains */
    char *text;
} PlanSeen;

/* Fills in an item of `plans`, which starts zeroed, for each statement that has a plan. */
MUST_CHECK bool explain_plans(const Probe *probe, PlanSeen *plans, Error *err);

/* Plans the statements of one more transaction, and gives their time together. */
MUST_CHECK bool explain_planning(const Probe *probe, double *ms, Error *err);

#endif
