/* Finds which of a patch's lines a cell's workload runs, after its rounds. */
#ifndef PARTBENCH_MEASURE_CHANGED_LINES_H
#define PARTBENCH_MEASURE_CHANGED_LINES_H

#include "measure/arm_state.h"

/*
 * `states` are the cell's arms, one for each build. An arm that cannot be traced gets a warning,
 * and keeps its measurements.
 */
MUST_CHECK bool changed_lines_trace_cell(RunState *run, ArmState *states, Error *err);

#endif
