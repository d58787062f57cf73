/* Seeded rounds with a known true ratio. */
#ifndef PARTBENCH_TESTS_SYNTHETIC_H
#define PARTBENCH_TESTS_SYNTHETIC_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/mem.h"
#include "base/rng.h"
#include "stats/estimate.h"

#define MOST_ROUNDS 100

typedef struct {
    double ratio;
    double noise;      /* the standard deviation of one build's log rate in one round */
    bool heavy_tailed; /* one round in ten has four times the noise */
    bool uneven;       /* a round lasts from a half to one and a half seconds */
} World;

Estimate synthetic_fixed(Rng *rng, World world, size_t rounds);
/* Stops as --precision does, or at MOST_ROUNDS. */
Estimate synthetic_sequential(Rng *rng, World world, double precision);

void check_between(double value, double low, double high, const char *file, int line);
#define assert_between(value, low, high) check_between(value, low, high, __FILE__, __LINE__)
#define assert_near(value, wanted, slack)                                                          \
    assert_between(value, (wanted) - (slack), (wanted) + (slack))

#endif
