/* What is gathered from the arms of a round once their timed part is over. */
#ifndef PARTBENCH_MEASURE_ROUND_EVIDENCE_H
#define PARTBENCH_MEASURE_ROUND_EVIDENCE_H

#include "measure/turn.h"

/* Locks, plans, waits, memory and a profile, unless an earlier round gave them. Ends its clients.
 */
MUST_CHECK bool round_evidence_gather(ArmRound *arm, Error *err);
/*
 * Has the arms plan transactions in turn, for about `seconds` each, and puts the time in their
 * samples. On a failure, *culprit is the arm.
 */
MUST_CHECK bool round_evidence_time_planning(ArmRound *const *arms, size_t count, double seconds,
                                             size_t *culprit, Error *err);

#endif
