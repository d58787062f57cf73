/* Writes what is known before the first round: the manifest, the cells and repeat/. */
#ifndef PARTBENCH_MEASURE_RUN_FILES_H
#define PARTBENCH_MEASURE_RUN_FILES_H

#include "measure/run_state.h"

/* Needs the datasets. A new run gets its journal here, and a resumed one only its repeat/. */
MUST_CHECK bool run_files_write(RunState *run, Error *err);

#endif
