#include "load/poisson.h"

#include <math.h>

/* A rate far above the server's leaves a backlog that would take longer to draw than the run. */
#define MOST_DRAWS 100000
/* About 30 years, so that no rate, however low, overflows the clock. */
#define LONGEST_GAP 1e18

void poisson_start(Poisson *schedule, double rate, int64_t now)
{
    schedule->mean_gap = rate > 0 ? 1e9 / rate : 0;
    schedule->due = now;
}

int64_t poisson_next(Poisson *schedule)
{
    const double gap = -log(1 - rng_real(&schedule->rng)) * schedule->mean_gap;
    if (schedule->due < INT64_MAX / 2)
        schedule->due += llround(fmin(gap, LONGEST_GAP));
    return schedule->due;
}

int64_t poisson_count_until(Poisson *schedule, int64_t end)
{
    int64_t count = 0;
    while (schedule->mean_gap > 0 && poisson_next(schedule) < end) {
        if (++count == MOST_DRAWS) {
            count += llround((double)(end - schedule->due) / schedule->mean_gap);
            schedule->due = end;
        }
    }
    return count;
}
