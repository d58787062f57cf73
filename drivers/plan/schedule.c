#include "plan/schedule.h"

#include <math.h>

#include "base/clock.h"
#include "base/mem.h"
#include "stats/estimate.h"

#define FEWEST_ROUNDS 3
#define UNBROKEN_ROUNDS 4
#define MOST_SEQUENTIAL_ROUNDS 400
/* A round under a rate must show a backlog that grows slowly, and hold a percentile. */
#define SHORTEST_RATED_ROUND 1.0
#define SHORTEST_SLICE 0.008
#define LONE_ARM_SLICE 0.04 /* with nothing to interleave, slices serve only the trace */
#define LATENCIES_IN_A_SLICE 16
/* In a longer one the machine's speed changes. But each slice leaves a latency or two untimed. */
#define LONG_SLICE 0.1
#define LATENCIES_IN_A_LONG_SLICE 3
/* Arms this close share a slice length, so that they alternate strictly and cool down alike. */
#define LIKE_LENGTHS 4
#define LEAD_SHARE 0.04
#define SHORTEST_LEAD 0.0005 /* the time that a server takes to get its CPU's caches back */
#define LONGEST_LEAD 0.05
#define SLOW_LATENCY 0.02
#define RATED_LEAD_TRANSACTIONS 2 /* for each client */
#define RATED_LEAD_SHARE 0.25

/*
 * What further rounds are worth. Student's t is 4.3 for three of them, 2.8 for five and 2.3 for
 * ten, and it falls little after that.
 */
static const struct {
    double most;     /* rounds */
    double share;    /* of the measured time, that starting them may take */
    double seconds;  /* that it may take anyway */
    double shortest; /* round, in seconds */
} round_budgets[] = {{5, 2, 4, 0}, {10, 0.5, 0, 1}, {MOST_SEQUENTIAL_ROUNDS, 0.12, 0, 0.15}};

bool schedule_is_unbroken(const Config *config)
{
    return config->slice_ms == 0 || config_uses_pgbench(config) || config_needs_long_turns(config);
}

int32_t schedule_rounds(const Config *config, bool unbroken, double overhead)
{
    const double time = config->time;
    if (config->rounds > 0)
        return (int32_t)config->rounds;
    if (config->steady)
        return (int32_t)fmax(1, fmin(floor(time / SCHEDULE_STEADY_ROUND), UNBROKEN_ROUNDS));
    if (config_uses_pgbench(config)) /* whose runs last whole seconds */
        return (int32_t)fmax(2, fmin(floor(time), UNBROKEN_ROUNDS));
    if (unbroken)
        return UNBROKEN_ROUNDS;
    const bool sequential = !isnan(config->precision);
    double rounds = sequential ? ESTIMATE_MIN_ROUNDS : FEWEST_ROUNDS;
    for (size_t i = 0; i < COUNT_OF(round_budgets); i++) {
        const double allowed = fmax(round_budgets[i].share * time, round_budgets[i].seconds);
        const double shortest = round_budgets[i].shortest > 0 && config_has_rate(config)
                                    ? SHORTEST_RATED_ROUND
                                    : round_budgets[i].shortest;
        rounds = fmax(
            rounds, floor(fmin(fmin(allowed / overhead, time / shortest), round_budgets[i].most)));
    }
    return (int32_t)(sequential ? rounds : fmin(rounds, SCHEDULE_MOST_ROUNDS));
}

static double wanted_length(const Config *config, const Slicing *arm, size_t arm_count)
{
    if (!isnan(config->slice_ms))
        return fmax(config->slice_ms / 1000, arm->latency);
    const double length = fmax(arm_count > 1 ? SHORTEST_SLICE : LONE_ARM_SLICE,
                               LATENCIES_IN_A_SLICE * fmax(arm->latency, arm->gap));
    return arm_count == 1 || arm->gap > 0
               ? length
               : fmin(length, fmax(LONG_SLICE, LATENCIES_IN_A_LONG_SLICE * arm->latency));
}

static double lead_for(const Slicing *arm, double length)
{
    if (arm->gap > 0)
        return fmin(RATED_LEAD_TRANSACTIONS * arm->clients * arm->gap, RATED_LEAD_SHARE * length);
    /* A lone client has no ramp, and a slow one would give a whole transaction to the lead. */
    return arm->clients == 1 && arm->latency > SLOW_LATENCY
               ? 0
               : fmax(SHORTEST_LEAD, LEAD_SHARE * length);
}

void schedule_slices(const Config *config, bool unbroken, double seconds, Slicing *arms,
                     size_t count)
{
    for (Slicing *arm = arms; arm < arms + count; arm++) {
        const double own = wanted_length(config, arm, count);
        double wanted = unbroken ? seconds : own;
        for (size_t i = 0; !unbroken && i < count; i++) {
            const double other = wanted_length(config, &arms[i], count);
            wanted = other <= LIKE_LENGTHS * own ? fmax(wanted, other) : wanted;
        }
        /* An even number, where there can be two, so that each pass has its mirror. */
        const double slices = seconds < 1.5 * wanted ? 1 : 2 * fmax(1, round(seconds / wanted / 2));
        /*
         * Where threads have unequal shares of the clients, so are the latencies. One transaction
         * from each would then weigh the slow ones too much, by a tenth for three on two.
         */
        const bool uneven = arm->gap == 0 && arm->clients % arm->threads != 0;
        const double length = fmax(seconds / slices, uneven ? 2 * arm->latency : 0);
        arm->count = (int32_t)slices;
        arm->length = clock_from_seconds(length);
        arm->lead = clock_from_seconds(fmin(lead_for(arm, length), LONGEST_LEAD));
    }
}

static int32_t pairs_of(const Slicing *arm)
{
    return (arm->count + 1) / 2;
}

int32_t schedule_pair_count(const Slicing *arms, size_t count)
{
    int32_t most = 1;
    for (size_t i = 0; i < count; i++)
        most = pairs_of(&arms[i]) > most ? pairs_of(&arms[i]) : most;
    return most;
}

/* How many of an arm's own pairs come before that one of the round's. Each is in mid-stretch. */
static int64_t pairs_before(const Slicing *arm, int64_t pair, int64_t total)
{
    return (2 * pair * pairs_of(arm) + total) / (2 * total);
}

size_t schedule_pair(Rng *rng, const Slicing *arms, size_t count, int32_t pair, size_t *turns)
{
    const int32_t total = schedule_pair_count(arms, count);
    size_t taken = 0;
    bool mirrored = false;
    for (size_t i = 0; i < count; i++) {
        mirrored = mirrored || arms[i].count > 1;
        if (pairs_before(&arms[i], pair + 1, total) > pairs_before(&arms[i], pair, total))
            turns[taken++] = i;
    }
    /* Where all have a single slice, the rotation from round to round balances them. */
    for (size_t i = 1; mirrored && i < taken; i++) {
        const size_t other = (size_t)rng_up_to(rng, i);
        const size_t kept = turns[i];
        turns[i] = turns[other];
        turns[other] = kept;
    }
    for (size_t i = taken; i-- > 0;) {
        if (arms[turns[i]].count > 1)
            turns[taken++] = turns[i];
    }
    return taken;
}
