#include "stats/drift.h"

#include "base/mem.h"

#define DRIFT_ALPHA 0.01
#define DRIFT_TOLERANCE 0.02

static void add_tally(Tally *sum, Tally more)
{
    sum->transactions += more.transactions;
    sum->seconds += more.seconds;
}

Halves drift_halves(const Tally *points, size_t count)
{
    Halves halves = {0};
    for (size_t i = 0; i < count / 2; i++) {
        add_tally(&halves.early, points[i]);
        add_tally(&halves.late, points[count - 1 - i]);
    }
    return halves;
}

Estimate drift_estimate(const Halves *rounds, size_t count)
{
    Tally *early = mem_alloc(count, sizeof *early);
    Tally *late = mem_alloc(count, sizeof *late);
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        if (rounds[i].early.seconds > 0 && rounds[i].late.seconds > 0) {
            early[used] = rounds[i].early;
            late[used++] = rounds[i].late;
        }
    }
    const Estimate drift = estimate_ratio(early, late, used);
    mem_free(early);
    mem_free(late);
    return drift;
}

bool drift_is_evident(const Estimate *drift)
{
    const Interval interval = estimate_interval(drift, DRIFT_ALPHA, SAMPLING_FIXED);
    return interval.low > 1 + DRIFT_TOLERANCE || interval.high < 1 - DRIFT_TOLERANCE;
}
