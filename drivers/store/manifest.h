/* What a run says about itself, and whether a saved run is the one that is being asked for. */
#ifndef PARTBENCH_STORE_MANIFEST_H
#define PARTBENCH_STORE_MANIFEST_H

#include "measure/run_state.h"
#include "store/record.h"

/* The caller's facts. */
Facts manifest_make(const RunState *fleet);
/* Refuses a script, table or option that differs from the saved run's. It needs no server. */
MUST_CHECK bool manifest_check_inputs(const Inputs *inputs, const Record *saved, Error *err);
/* Refuses other CPUs, or another use of them. It needs no server. */
MUST_CHECK bool manifest_check_cpus(const Inputs *inputs, const Record *saved, Error *err);
MUST_CHECK bool manifest_check_builds(const RunState *fleet, const Record *saved, Error *err);

#endif
