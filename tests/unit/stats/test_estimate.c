#include "synthetic.h"

#define TRIALS 4000

static double holds(const Estimate *ratio, double truth, Sampling sampling)
{
    const Interval interval = estimate_interval(ratio, 0.05, sampling);
    return interval.low <= truth && truth <= interval.high ? 1 : 0;
}

static double fixed_coverage(World world, size_t rounds)
{
    Rng rng = rng_seeded(rounds);
    double held = 0;
    for (size_t i = 0; i < TRIALS; i++) {
        const Estimate ratio = synthetic_fixed(&rng, world, rounds);
        held += holds(&ratio, world.ratio, SAMPLING_FIXED);
    }
    return held / TRIALS;
}

typedef struct {
    double coverage;
    double mean_rounds;
} Stopping;

static Stopping stop_many(World world, double precision)
{
    Rng rng = rng_seeded(7);
    Stopping sum = {0};
    for (size_t i = 0; i < TRIALS; i++) {
        const Estimate ratio = synthetic_sequential(&rng, world, precision);
        sum.coverage += holds(&ratio, world.ratio, SAMPLING_SEQUENTIAL);
        sum.mean_rounds += ratio.rounds;
    }
    return (Stopping){sum.coverage / TRIALS, sum.mean_rounds / TRIALS};
}

static void test_a_rate_is_all_transactions_over_all_seconds(void **state)
{
    (void)state;
    const Estimate rate = estimate_rate((const Tally[]){{100, 1}, {900, 3}}, 2);
    assert_near(rate.value, 250, 1e-9);
    /* The two rates that leave one round out are 300 and 100. */
    assert_near(rate.log_error, log(3) / 2, 1e-12);
    assert_near(estimate_interval(&rate, 0.05, SAMPLING_FIXED).high / 250, pow(3, 12.7062047 / 2),
                1e-3);
}

static void test_fixed_intervals_cover(void **state)
{
    (void)state;
    static const size_t rounds[] = {2, 3, 5, 10, 40};
    for (size_t i = 0; i < COUNT_OF(rounds); i++) {
        World world = {.ratio = 3, .noise = 0.05};
        assert_between(fixed_coverage(world, rounds[i]), 0.938, 0.962);
        world.uneven = true;
        assert_between(fixed_coverage(world, rounds[i]), 0.93, 0.962);
        world.heavy_tailed = true;
        assert_between(fixed_coverage(world, rounds[i]), 0.93, 0.975);
    }
}

static void test_the_stated_error_is_the_real_one(void **state)
{
    (void)state;
    Rng rng = rng_seeded(1);
    double stated = 0;
    double real = 0;
    for (size_t i = 0; i < TRIALS; i++) {
        const Estimate ratio = synthetic_fixed(&rng, (World){.ratio = 1, .noise = 0.02}, 8);
        stated += pow(ratio.log_error, 2) / TRIALS;
        real += pow(log(ratio.value), 2) / TRIALS;
    }
    assert_near(sqrt(stated), 0.02 * sqrt(2.0 / 8), 0.0003);
    assert_near(sqrt(stated / real), 1, 0.04);
}

static void test_sequential_intervals_cover_at_every_level_of_noise(void **state)
{
    (void)state;
    static const double noises[] = {0.001, 0.004, 0.007, 0.01, 0.014, 0.018, 0.024, 0.04};
    for (size_t i = 0; i < COUNT_OF(noises); i++) {
        World world = {.ratio = 1, .noise = noises[i]};
        assert_between(stop_many(world, 0.01).coverage, 0.94, 0.99);
        world.uneven = world.heavy_tailed = true;
        world.noise /= 1.6; /* the same variance */
        assert_between(stop_many(world, 0.01).coverage, 0.94, 0.995);
    }
}

static void test_a_huge_gap_is_settled_at_the_first_look(void **state)
{
    (void)state;
    static const double ratios[] = {100, 0.01};
    for (size_t i = 0; i < COUNT_OF(ratios); i++) {
        const Stopping stopping = stop_many((World){.ratio = ratios[i], .noise = 0.08}, 0.01);
        assert_between(stopping.mean_rounds, ESTIMATE_MIN_ROUNDS, ESTIMATE_MIN_ROUNDS + 0.02);
        assert_between(stopping.coverage, 0.95, 1);
    }
    assert_between(stop_many((World){.ratio = 8, .noise = 0.08}, 0.04).coverage, 0.95, 1);
}

static void test_a_close_call_gets_more_rounds(void **state)
{
    (void)state;
    /* A known spread would need (1.96 * 0.02 * sqrt(2) / 0.01)^2 = 31 rounds. */
    assert_between(stop_many((World){.ratio = 1.02, .noise = 0.02}, 0.01).mean_rounds, 31, 40);
    const Estimate large = {.value = 100, .log_error = 0.05, .rounds = 4};
    assert_true(estimate_is_settled(&large, 0.01, true));
    assert_false(estimate_is_settled(&large, 0.01, false));
    assert_false(estimate_is_settled(&(Estimate){100, 1e-9, 3}, 0.01, true));
}

static void test_the_p_value_agrees_with_the_interval(void **state)
{
    (void)state;
    const Estimate ratio = {.value = 1.1, .log_error = 0.03, .rounds = 6};
    for (Sampling sampling = SAMPLING_FIXED; sampling <= SAMPLING_SEQUENTIAL; sampling++) {
        const Interval interval = estimate_interval(&ratio, 0.01, sampling);
        assert_near(estimate_p_value(&ratio, interval.low, sampling), 0.01, 1e-9);
        assert_near(estimate_p_value(&ratio, interval.high, sampling), 0.01, 1e-9);
    }
}

static void test_too_little_data_gives_no_number(void **state)
{
    (void)state;
    const Tally none[] = {{0, 1}, {0, 1}};
    const Tally lone[] = {{5, 1}, {0, 1}};
    const Tally some[] = {{5, 1}, {6, 1}};
    assert_true(isnan(estimate_rate(NULL, 0).value));
    assert_true(isnan(estimate_rate(none, 2).value));
    assert_true(isnan(estimate_ratio(none, some, 2).value));
    assert_true(isnan(estimate_ratio(some, none, 2).value));
    const Estimate cases[] = {estimate_rate(some, 1), estimate_ratio(some, lone, 2)};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(cases[i].value > 0 && isnan(cases[i].log_error));
        assert_true(isnan(estimate_interval(&cases[i], 0.05, SAMPLING_FIXED).low));
    }
    assert_false(estimate_is_settled(&(Estimate){NAN, NAN, 9}, 0.5, true));
}

static void test_identical_rounds_do_not_claim_certainty(void **state)
{
    (void)state;
    const Tally three[] = {{3, 1}, {3, 1}, {3, 1}, {3, 1}};
    const Tally four[] = {{4, 1}, {4, 1}, {4, 1}, {4, 1}};
    const Estimate ratio = estimate_ratio(three, four, 4);
    assert_near(ratio.log_error, sqrt((1.0 / 144 + 1.0 / 256) / 3), 1e-12);
    assert_false(estimate_is_settled(&ratio, 0.01, true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_rate_is_all_transactions_over_all_seconds),
        cmocka_unit_test(test_fixed_intervals_cover),
        cmocka_unit_test(test_the_stated_error_is_the_real_one),
        cmocka_unit_test(test_sequential_intervals_cover_at_every_level_of_noise),
        cmocka_unit_test(test_a_huge_gap_is_settled_at_the_first_look),
        cmocka_unit_test(test_a_close_call_gets_more_rounds),
        cmocka_unit_test(test_the_p_value_agrees_with_the_interval),
        cmocka_unit_test(test_too_little_data_gives_no_number),
        cmocka_unit_test(test_identical_rounds_do_not_claim_certainty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
