#include "synthetic.h"

static double normal(Rng *rng)
{
    const double radius = sqrt(-2 * log(1 - rng_real(rng)));
    return radius * cos(2 * M_PI * rng_real(rng));
}

static Tally draw_tally(Rng *rng, World world, double rate, double seconds)
{
    const double noise = world.heavy_tailed && rng_real(rng) < 0.1 ? 4 * world.noise : world.noise;
    return (Tally){rate * seconds * exp(noise * normal(rng)), seconds};
}

static void draw_round(Rng *rng, World world, Tally *base, Tally *other)
{
    /* The machine's mood is shared by both builds, and pairing must cancel it. */
    const double rate = 10000 * exp(0.1 * normal(rng));
    const double seconds = world.uneven ? 0.5 + rng_real(rng) : 1;
    *base = draw_tally(rng, world, rate, seconds);
    *other = draw_tally(rng, world, rate * world.ratio, seconds);
}

Estimate synthetic_fixed(Rng *rng, World world, size_t rounds)
{
    Tally base[MOST_ROUNDS];
    Tally other[MOST_ROUNDS];
    for (size_t i = 0; i < rounds; i++)
        draw_round(rng, world, &base[i], &other[i]);
    return estimate_ratio(base, other, rounds);
}

Estimate synthetic_sequential(Rng *rng, World world, double precision)
{
    Tally base[MOST_ROUNDS];
    Tally other[MOST_ROUNDS];
    for (size_t i = 0;; i++) {
        draw_round(rng, world, &base[i], &other[i]);
        const Estimate ratio = estimate_ratio(base, other, i + 1);
        if (i + 1 == MOST_ROUNDS || estimate_is_settled(&ratio, precision, true))
            return ratio;
    }
}

void check_between(double value, double low, double high, const char *file, int line)
{
    if (!(value >= low && value <= high))
        fail_msg("%s:%d: %.12g is not in %.12g..%.12g", file, line, value, low, high);
}
