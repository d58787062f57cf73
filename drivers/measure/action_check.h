/*
 * Checks the rows that actions leave. Alone, those that are compared must leave as many as each
 * other. Under the load, one that moves a table's rows must keep those that clients commit.
 */
#ifndef PARTBENCH_MEASURE_ACTION_CHECK_H
#define PARTBENCH_MEASURE_ACTION_CHECK_H

#include "measure/arm_round.h"

/*
 * Right after the timed part: adds to the round's evidence the rows of each table that the clients
 * insert into, less those that they added. Unless rows were lost, it began with no more.
 */
MUST_CHECK bool action_check_round(ArmRound *arm, Error *err);
/* After the rounds: runs the actions on fresh tables with no load, and saves what they leave. */
MUST_CHECK bool action_check_comparison(RunState *run, const Comparison *comparison,
                                        ArmState *states, Error *err);

#endif
