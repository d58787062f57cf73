/*
 * Fills an arm's buffers with its tables. A new server's are empty, and the load would take longer
 * than a round to fill them.
 */
#ifndef PARTBENCH_MEASURE_PREWARM_H
#define PARTBENCH_MEASURE_PREWARM_H

#include "measure/arm_round.h"

/*
 * Runs `warm_up`, and then fills the buffers. In the arm's first round, what that step fetches
 * chooses the relations for all rounds.
 */
MUST_CHECK bool prewarm_after(ArmStep *warm_up, ArmRound *arm, Error *err);
/* The filling alone. A server that refuses is no failure. */
MUST_CHECK bool prewarm_fill(Prewarm *prewarm, PGconn *conn, int64_t timeout, Error *err);
/* Whether the arm's own load must fill the buffers instead. */
bool prewarm_needs_load(const ArmRound *arm);
/* Whether there is more to read than a round's first moments would. */
bool prewarm_is_large(const Prewarm *prewarm);

#endif
