/*
 * One round: each arm gets its data afresh, a new server and new backends, and then the arms take
 * turns. An arm that fails drops out, and the others go on.
 */
#ifndef PARTBENCH_MEASURE_ROUND_H
#define PARTBENCH_MEASURE_ROUND_H

#include "measure/turn.h"

/* How long to time each arm, in a round that took `overhead` seconds for each to prepare. It should
 * be no more than `longest`. */
typedef double RoundLength(void *context, double overhead, double longest);

typedef struct {
    ArmRound **arms; /* only those that are still running */
    size_t count;
    PauseWatch pause;
    bool spoiled;     /* an arm failed while they took turns, so no figure of this round holds */
    double throttled; /* the share of the timed part for which a CPU quota held us back */
} Round;

/*
 * Fills in *round, which must not move. Fails only when the whole run must stop: an interrupt, or
 * a machine that refuses. Stop it either way.
 */
MUST_CHECK bool round_take(Round *round, RoundSetup setup, ArmState *const *states, size_t count,
                           RoundLength *length, void *context, Error *err);
void round_stop(Round *round);

#endif
