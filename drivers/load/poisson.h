/* A Poisson schedule: the times at which transactions are due, whatever the server does. */
#ifndef PARTBENCH_LOAD_POISSON_H
#define PARTBENCH_LOAD_POISSON_H

#include "base/rng.h"

typedef struct {
    Rng rng;
    double mean_gap; /* ns; 0 when there is no schedule */
    int64_t due;     /* the last time that was given out */
} Poisson;

/* `rate` is for each second, or 0. The generator goes on from where it was. */
void poisson_start(Poisson *schedule, double rate, int64_t now);
int64_t poisson_next(Poisson *schedule);
/* Uses up the times before `end`, and counts them. Past 100000, the rest is their expected number.
 */
int64_t poisson_count_until(Poisson *schedule, int64_t end);

#endif
