/* Which changed functions a probe runs, and how often. */
#ifndef PARTBENCH_REVIEW_REACH_H
#define PARTBENCH_REVIEW_REACH_H

#include "measure/run_state.h"

typedef struct {
    bool runs_change; /* or may, since some of the change, or all, cannot be traced */
    double latency;   /* seconds for a transaction as it was traced, or 0 */
    Facts evidence;
} Reach;

/* The arm is the changed build's, and its tables are built. Its own failure is left to the screen.
 */
MUST_CHECK bool reach_find(RunState *run, const Arm *arm, Reach *reach, Error *err);

#endif
