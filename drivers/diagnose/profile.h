/* --profile: where an arm's backends spend their time, by perf, in a stretch that is not timed. */
#ifndef PARTBENCH_DIAGNOSE_PROFILE_H
#define PARTBENCH_DIAGNOSE_PROFILE_H

#include "diagnose/target.h"

/* Adds the top functions to the evidence and saves folded stacks. Without perf it only warns. */
MUST_CHECK bool profile_take(const Target *target, const char *run_folder, Error *err);

#endif
