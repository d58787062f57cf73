#include "plan/schedule.h"

#include <math.h>

#include "base/clock.h"

#define OVERHEAD_SHARE 0.12 /* of the measured time, to spend on starting rounds */
#define UNBROKEN_ROUNDS 4
#define MOST_ROUNDS 30
#define MOST_SEQUENTIAL_ROUNDS 400
#define SHORTEST_ROUND 0.15
#define SHORTEST_SLICE 0.008
#define LONE_BUILD_SLICE 0.04 /* with nothing to interleave, slices serve only the trace */
#define LATENCIES_IN_A_SLICE 16
#define LEAD_SHARE 0.04
#define SHORTEST_LEAD 0.0005 /* the time that a server takes to get its CPU's caches back */
#define LONGEST_LEAD 0.05
#define SLOW_LATENCY 0.02

/* Student's t is 4.3 for three rounds, 3.2 for four and 2.8 for five, which is worth some time. */
static double fewest_rounds(double overhead)
{
    return overhead <= 0.3 ? 5 : overhead <= 1 ? 4 : 3;
}

int32_t schedule_rounds(const Config *config, double overhead)
{
    const double time = config->time;
    if (config->rounds > 0)
        return (int32_t)config->rounds;
    if (config_uses_pgbench(config)) /* whose runs last whole seconds */
        return (int32_t)fmax(2, fmin(floor(time), UNBROKEN_ROUNDS));
    if (config->slice_ms == 0)
        return UNBROKEN_ROUNDS;
    const bool sequential = !isnan(config->precision);
    const double fewest = fmax(fewest_rounds(overhead), sequential ? 4 : 0); /* its first look */
    const double affordable = floor(time / fmax(overhead / OVERHEAD_SHARE, SHORTEST_ROUND));
    return (int32_t)fmax(fewest,
                         fmin(affordable, sequential ? MOST_SEQUENTIAL_ROUNDS : MOST_ROUNDS));
}

Slicing schedule_slices(const Config *config, double seconds, double latency, int32_t clients,
                        size_t builds)
{
    double wanted =
        fmax(builds > 1 ? SHORTEST_SLICE : LONE_BUILD_SLICE, LATENCIES_IN_A_SLICE * latency);
    if (!isnan(config->slice_ms))
        wanted = config->slice_ms > 0 ? fmax(config->slice_ms / 1000, latency) : seconds;
    /* An even number, where there can be two, so that each pass has its mirror. */
    const double count = seconds < 1.5 * wanted ? 1 : 2 * fmax(1, round(seconds / wanted / 2));
    const double length = seconds / count;
    /* A lone client has no ramp, and a slow one would give a whole transaction to the lead. */
    const double lead =
        clients == 1 && latency > SLOW_LATENCY ? 0 : fmax(SHORTEST_LEAD, LEAD_SHARE * length);
    return (Slicing){.count = (int32_t)count,
                     .length = clock_from_seconds(length),
                     .lead = clock_from_seconds(fmin(lead, LONGEST_LEAD))};
}

static void swap(size_t *order, size_t a, size_t b)
{
    const size_t kept = order[a];
    order[a] = order[b];
    order[b] = kept;
}

void schedule_pass(Rng *rng, int32_t pass, size_t *order, size_t builds)
{
    if (pass % 2 == 1) {
        for (size_t i = 0; i < builds / 2; i++)
            swap(order, i, builds - 1 - i);
        return;
    }
    for (size_t i = 0; i < builds; i++) {
        order[i] = i;
        swap(order, i, (size_t)rng_up_to(rng, i));
    }
}
