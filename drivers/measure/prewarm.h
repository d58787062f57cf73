/*
 * Fills an arm's buffers with its tables. A new server's are empty, and the load would take longer
 * than a round to fill them.
 */
#ifndef PARTBENCH_MEASURE_PREWARM_H
#define PARTBENCH_MEASURE_PREWARM_H

#include "measure/arm_round.h"

/* Reading these takes less time than asking which of them are used. */
#define PREWARM_FEW_BLOCKS 4096

/*
 * Runs `warm_up`, and then fills the buffers. In the arm's first round, what that step fetches
 * chooses the blocks for all rounds.
 */
MUST_CHECK bool prewarm_after(ArmStep *warm_up, ArmRound *arm, Error *err);
/* Reads the blocks that were chosen, if any. A server that refuses is no failure, but a warning. */
MUST_CHECK bool prewarm_fill(const Prewarm *prewarm, PGconn *conn, int64_t timeout, List *warnings,
                             Error *err);

#endif
