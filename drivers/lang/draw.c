#include "lang/draw.h"

#include <math.h>

/* In (0, 1], so that its logarithm is finite. */
static double positive_real(Rng *rng)
{
    return 1 - rng_real(rng);
}

/* Rounding can carry a fraction to 1, which would leave the range. */
static int64_t spread(double fraction, int64_t count)
{
    const double place = (double)count * fraction;
    return place < (double)count ? (int64_t)place : count - 1;
}

/* By the inverse of the truncated distribution function. */
int64_t draw_exponential(Rng *rng, int64_t count, double decay)
{
    const double tail = exp(-decay);
    return spread(-log(tail + (1 - tail) * positive_real(rng)) / decay, count);
}

/* Box and Muller's transform, tried again until it falls in range. */
int64_t draw_gaussian(Rng *rng, int64_t count, double deviations)
{
    for (;;) {
        const double radius = sqrt(-2 * log(positive_real(rng)));
        const double normal = radius * sin(2 * M_PI * positive_real(rng));
        if (normal >= -deviations && normal < deviations)
            return spread((normal + deviations) / (2 * deviations), count);
    }
}

/* Devroye's rejection method, which pgbench's manual names. */
int64_t draw_zipfian(Rng *rng, int64_t count, double skew)
{
    if (count == 1)
        return 0;
    const double excess = skew - 1;
    const double bound = pow(2, excess);
    for (;;) {
        const double proposal = rng_real(rng);
        const double test = rng_real(rng);
        const double rank = floor(pow(proposal, -1 / excess));
        if (rank > (double)count)
            continue;
        const double ratio = pow(1 + 1 / rank, excess);
        if (test * rank * (ratio - 1) / (bound - 1) <= ratio / bound)
            return rank < (double)count ? (int64_t)rank - 1 : count - 1;
    }
}
