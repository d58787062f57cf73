/*
 * xoroshiro128** (Blackman and Vigna), seeded through splitmix64. pgbench 15 and later use the
 * same, so one seed gives both programs the same draws.
 */
#ifndef PARTBENCH_BASE_RNG_H
#define PARTBENCH_BASE_RNG_H

#include <stdint.h>

typedef struct {
    uint64_t low;
    uint64_t high;
} Rng;

Rng rng_seeded(uint64_t seed);
uint64_t rng_next(Rng *rng);
/* Uniform in 0..most, from the top bits. Draws nothing when `most` is 0. */
uint64_t rng_up_to(Rng *rng, uint64_t most);
/* Uniform in [0, 1), from the top 52 bits. */
double rng_real(Rng *rng);

#endif
