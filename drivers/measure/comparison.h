/* Measures one comparison, block by block, and gives each of its arms an outcome. */
#ifndef PARTBENCH_MEASURE_COMPARISON_H
#define PARTBENCH_MEASURE_COMPARISON_H

#include "measure/block.h"

/* An arm that fails is marked so. The call fails only if the run must stop. */
MUST_CHECK bool comparison_measure(RunState *run, const Comparison *comparison,
                                   ProgressReport progress, Error *err);

#endif
