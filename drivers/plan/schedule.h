/* How an arm's time is cut into rounds and slices, and in what order the arms take their turns. */
#ifndef PARTBENCH_PLAN_SCHEDULE_H
#define PARTBENCH_PLAN_SCHEDULE_H

#include "base/rng.h"
#include "plan/config.h"

#define SCHEDULE_MOST_ROUNDS 30
#define SCHEDULE_MOST_REVIEW_ROUNDS 10
/* Seconds that hold a whole checkpoint cycle, at the server's default checkpoint_timeout. */
#define SCHEDULE_STEADY_ROUND 600

/* Whether the options ask for one unbroken turn for each arm in a round, each server alone. */
bool schedule_is_unbroken(const Config *config);

/*
 * How many rounds share an arm's time, when each costs `overhead` seconds for each arm before it
 * times anything. Under --precision this is the most there will be.
 */
int32_t schedule_rounds(const Config *config, bool unbroken, double overhead);

/* The first four are the caller's to fill in. */
typedef struct {
    double latency; /* seconds for a transaction */
    double gap;     /* mean seconds between two that fall due under a rate, or 0 */
    int32_t clients;
    int32_t threads;
    int32_t count;  /* of its slices: one, or an even number */
    int64_t length; /* ns, timed */
    int64_t lead;   /* ns, untimed, before each */
} Slicing;

/* Cuts `seconds` for each arm. A slow arm gets fewer and longer slices, and the others keep theirs.
 */
void schedule_slices(const Config *config, bool unbroken, double seconds, Slicing *arms,
                     size_t count);

/* A round is this many pairs of passes over the arms. */
int32_t schedule_pair_count(const Slicing *arms, size_t count);
/*
 * Writes the turns of one pair of passes, at most two for each arm, and gives how many. The second
 * pass mirrors a shuffle, so that a steady drift cancels. Slow arms sit some pairs out, evenly.
 */
size_t schedule_pair(Rng *rng, const Slicing *arms, size_t count, int32_t pair, size_t *turns);

#endif
