#include "base/rng.h"

static uint64_t splitmix(uint64_t *state)
{
    uint64_t z = *state += UINT64_C(0x9E3779B97F4A7C15);
    z = (z ^ (z >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94D049BB133111EB);
    return z ^ (z >> 31);
}

static uint64_t rotate(uint64_t word, uint32_t bits)
{
    return (word << bits) | (word >> (64 - bits));
}

Rng rng_seeded(uint64_t seed)
{
    Rng rng;
    rng.low = splitmix(&seed);
    rng.high = splitmix(&seed);
    return rng;
}

uint64_t rng_next(Rng *rng)
{
    const uint64_t result = rotate(rng->low * 5, 7) * 9;
    const uint64_t mixed = rng->high ^ rng->low;
    rng->low = rotate(rng->low, 24) ^ mixed ^ (mixed << 16);
    rng->high = rotate(mixed, 37);
    return result;
}

uint64_t rng_up_to(Rng *rng, uint64_t most)
{
    if (most == 0)
        return 0;
    const int32_t spare_bits = __builtin_clzll(most);
    for (;;) {
        const uint64_t draw = rng_next(rng) >> spare_bits;
        if (draw <= most)
            return draw;
    }
}

double rng_real(Rng *rng)
{
    return (double)(rng_next(rng) >> 12) * 0x1p-52;
}
