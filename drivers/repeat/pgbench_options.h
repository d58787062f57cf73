/* An arm's load, as options of pgbench. */
#ifndef PARTBENCH_REPEAT_PGBENCH_OPTIONS_H
#define PARTBENCH_REPEAT_PGBENCH_OPTIONS_H

#include "plan/arm.h"

/* Adds all of them but the time. `scripts` names a file for each script. */
void pgbench_options_add(const Config *config, const Arm *arm, const Pairs *variables,
                         int32_t threads, const List *scripts, List *argv);

#endif
