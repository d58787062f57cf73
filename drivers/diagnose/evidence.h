/* Gathers what may explain a arm's speed. It runs after the round's slices, so it costs them
 * nothing. */
#ifndef PARTBENCH_DIAGNOSE_EVIDENCE_H
#define PARTBENCH_DIAGNOSE_EVIDENCE_H

#include "measure/arm_round.h"

/* Fails unless the server holds exactly the transactions we counted, if the workload can tell. */
MUST_CHECK bool evidence_check_count(ArmRound *arm, Error *err);
/* Memory, waits, the profile, locks and plans. What a script does not allow is left out. */
MUST_CHECK bool evidence_gather(ArmRound *arm, Error *err);

#endif
