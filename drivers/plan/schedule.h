/* How a cell's time is cut into rounds and slices, and in what order the builds take their turns.
 */
#ifndef PARTBENCH_PLAN_SCHEDULE_H
#define PARTBENCH_PLAN_SCHEDULE_H

#include "base/rng.h"
#include "plan/config.h"

/*
 * How many rounds share a cell's time, when each costs `overhead` seconds for each build before it
 * times anything. Under --precision this is the most there will be.
 */
int32_t schedule_rounds(const Config *config, double overhead);

typedef struct {
    int32_t count;  /* for each build */
    int64_t length; /* ns, timed */
    int64_t lead;   /* ns, untimed, before each */
} Slicing;

/* Cuts a round of `seconds`, given the slowest build's `latency` in seconds. */
Slicing schedule_slices(const Config *config, double seconds, double latency, int32_t clients,
                        size_t builds);

/*
 * Makes `order` the next pass over the builds. An even pass is a new shuffle and the odd one after
 * it is its mirror, so that a steady drift cancels.
 */
void schedule_pass(Rng *rng, int32_t pass, size_t *order, size_t builds);

#endif
