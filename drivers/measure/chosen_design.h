/* Writes the DDL of each design that the run has chosen so far, for its owner alone to read. */
#ifndef PARTBENCH_MEASURE_CHOSEN_DESIGN_H
#define PARTBENCH_MEASURE_CHOSEN_DESIGN_H

#include "measure/run_state.h"

MUST_CHECK bool chosen_design_save(const RunState *run, Error *err);

#endif
