#include "scratch.h"

#include "base/rng.h"

static void test_known_values(void **state)
{
    (void)state;
    /* The first outputs of splitmix64 from 0, and of xoroshiro128** from the state {1, 2}. */
    const Rng seeded = rng_seeded(0);
    assert_int_equal(seeded.low, UINT64_C(0xE220A8397B1DCDAF));
    assert_int_equal(seeded.high, UINT64_C(0x6E789E6AA1B965F4));
    Rng rng = {1, 2};
    assert_int_equal(rng_next(&rng), 5760);
    assert_int_equal(rng_next(&rng), UINT64_C(97769243520));
}

static void test_draws_are_uniform_and_in_range(void **state)
{
    (void)state;
    Rng rng = rng_seeded(1);
    int32_t wholes[5] = {0};
    int32_t reals[5] = {0};
    for (size_t i = 0; i < 50000; i++) {
        const uint64_t whole = rng_up_to(&rng, 4);
        const double real = rng_real(&rng);
        assert_true(whole <= 4 && real >= 0 && real < 1);
        wholes[whole]++;
        reals[(size_t)(real * 5)]++;
    }
    for (size_t i = 0; i < 5; i++) {
        assert_in_range(wholes[i], 9650, 10350);
        assert_in_range(reals[i], 9650, 10350);
    }
    const Rng before = rng;
    assert_int_equal(rng_up_to(&rng, 0), 0);
    assert_memory_equal(&rng, &before, sizeof rng);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_known_values),
        cmocka_unit_test(test_draws_are_uniform_and_in_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
