/* repeat/run.sh: the commands of each cell, after the functions of scripts/shell/repeat.sh. */
#ifndef PARTBENCH_REPEAT_RUN_SCRIPT_H
#define PARTBENCH_REPEAT_RUN_SCRIPT_H

#include "repeat/repeat_folder.h"

/* Comes after the other files, so as to know what they lack. `found` has an item for each arm. */
MUST_CHECK bool run_script_save(RepeatFolder *folder, const Plan *plan, const FoundSizes *found,
                                Error *err);

#endif
