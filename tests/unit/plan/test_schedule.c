#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/clock.h"
#include "base/mem.h"
#include "plan/schedule.h"

static Slicing slicing_of(const Config *config, double latency, int32_t clients, size_t arm_count)
{
    Slicing arms[2];
    for (size_t i = 0; i < arm_count; i++)
        arms[i] = (Slicing){.latency = latency, .clients = clients, .threads = 1};
    schedule_slices(config, schedule_is_unbroken(config), 2, arms, arm_count);
    return arms[0];
}

static void test_every_arm_has_the_same_mean_place_in_two_passes(void **state)
{
    (void)state;
    Rng rng = rng_seeded(7);
    Slicing arms[5];
    for (size_t count = 1; count <= 5; count++) {
        arms[count - 1] = (Slicing){.count = 1000};
        size_t went_first[5] = {0};
        assert_int_equal(schedule_pair_count(arms, count), 500);
        for (int32_t pair = 0; pair < 500; pair++) {
            size_t turns[10];
            size_t places[5] = {0};
            assert_int_equal(schedule_pair(&rng, arms, count, pair, turns), 2 * count);
            went_first[turns[0]]++;
            for (size_t place = 0; place < 2 * count; place++)
                places[turns[place]] += place + 1;
            for (size_t arm = 0; arm < count; arm++)
                assert_int_equal(places[arm], 2 * count + 1);
        }
        for (size_t arm = 0; arm < count; arm++)
            assert_in_range(went_first[arm], 350 / count, 650 / count);
    }
}

static void test_slow_arms_get_all_their_slices_spread_over_the_round(void **state)
{
    (void)state;
    Rng rng = rng_seeded(7);
    const Slicing arms[] = {{.count = 62}, {.count = 1}, {.count = 2}, {.count = 6}, {.count = 60}};
    int32_t slices[COUNT_OF(arms)] = {0};
    int32_t pair_sums[COUNT_OF(arms)] = {0};
    assert_int_equal(schedule_pair_count(arms, COUNT_OF(arms)), 31);
    for (int32_t pair = 0; pair < 31; pair++) {
        size_t turns[2 * COUNT_OF(arms)];
        const size_t count = schedule_pair(&rng, arms, COUNT_OF(arms), pair, turns);
        for (size_t i = 0; i < count; i++) {
            slices[turns[i]]++;
            pair_sums[turns[i]] += pair;
        }
    }
    for (size_t i = 0; i < COUNT_OF(arms); i++) {
        assert_int_equal(slices[i], arms[i].count);
        assert_true(fabs((double)pair_sums[i] / slices[i] - 15) <= 0.5);
    }
}

static void test_a_slow_arm_does_not_stretch_the_turns_of_the_others(void **state)
{
    (void)state;
    const Config config = config_defaults();
    Slicing arms[] = {{1e-5, 0, 2, 2}, {1e-3, 0, 2, 2}, {0.1, 0, 2, 2}};
    schedule_slices(&config, false, 8, arms, COUNT_OF(arms));
    assert_int_equal(arms[0].length, 16 * NS_PER_MS);
    assert_int_equal(arms[1].length, 16 * NS_PER_MS);
    assert_true(fabs(clock_seconds(arms[2].count * arms[2].length) - 8) < 1e-6);
    assert_in_range(arms[2].length, 300 * NS_PER_MS, 310 * NS_PER_MS);
}

static void test_costly_rounds_are_fewer_but_still_give_an_interval(void **state)
{
    (void)state;
    Config config = config_defaults();
    assert_true(schedule_rounds(&config, false, 0.05) > schedule_rounds(&config, false, 0.2));
    assert_int_equal(schedule_rounds(&config, false, INFINITY), 3);
    config.time = 1;
    assert_int_equal(schedule_rounds(&config, false, 0.8), 5);
    assert_int_equal(schedule_rounds(&config, false, 1), 4);
    assert_int_equal(schedule_rounds(&config, false, 3), 3);
    config.time = 10;
    assert_int_equal(schedule_rounds(&config, false, 0.01), SCHEDULE_MOST_ROUNDS);
    assert_int_equal(schedule_rounds(&config, false, 0.45), 10);
    assert_int_equal(schedule_rounds(&config, false, 0.7), 7);
    assert_int_equal(schedule_rounds(&config, false, 3), 5);
    assert_int_equal(schedule_rounds(&config, false, 30), 3);
    config.precision = 1;
    assert_int_equal(schedule_rounds(&config, false, INFINITY), 4);
    config.rounds = 9;
    assert_int_equal(schedule_rounds(&config, false, 0.05), 9);
}

static void test_slices_fill_the_round_and_hold_many_transactions(void **state)
{
    (void)state;
    Config config = config_defaults();
    const double latencies[] = {1e-5, 1e-3, 0.01};
    for (size_t i = 0; i < 3; i++) {
        const Slicing slicing = slicing_of(&config, latencies[i], 4, 2);
        assert_int_equal(slicing.count % 2, 0);
        assert_true(fabs(clock_seconds(slicing.count * slicing.length) - 2) < 1e-6);
        assert_true(clock_seconds(slicing.length) >= 6 * latencies[i]);
        assert_in_range(slicing.lead, 1, slicing.length / 4);
    }
    const Slicing slow = slicing_of(&config, 8, 1, 2);
    assert_int_equal(slow.count, 1);
    assert_int_equal(slow.lead, 0);

    const Slicing alone = slicing_of(&config, 1e-5, 4, 1);
    assert_true(alone.length > 4 * slicing_of(&config, 1e-5, 4, 2).length);

    config.slice_ms = 100;
    assert_int_equal(slicing_of(&config, 1e-4, 4, 2).count, 20);
    config.slice_ms = 0;
    assert_int_equal(slicing_of(&config, 1e-4, 4, 2).length, 2 * NS_PER_S);
}

static void test_slow_transactions_take_turns_every_tenth_of_a_second(void **state)
{
    (void)state;
    const Config config = config_defaults();
    assert_int_equal(slicing_of(&config, 0.00625, 2, 2).length, 100 * NS_PER_MS);
    assert_int_equal(slicing_of(&config, 0.03, 2, 2).length, 100 * NS_PER_MS);
    assert_int_equal(slicing_of(&config, 1.0 / 6, 2, 2).length, 500 * NS_PER_MS);
    /* A lone arm gains nothing by that. */
    assert_int_equal(slicing_of(&config, 0.03, 2, 1).length, 500 * NS_PER_MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_arm_has_the_same_mean_place_in_two_passes),
        cmocka_unit_test(test_slow_arms_get_all_their_slices_spread_over_the_round),
        cmocka_unit_test(test_a_slow_arm_does_not_stretch_the_turns_of_the_others),
        cmocka_unit_test(test_costly_rounds_are_fewer_but_still_give_an_interval),
        cmocka_unit_test(test_slices_fill_the_round_and_hold_many_transactions),
        cmocka_unit_test(test_slow_transactions_take_turns_every_tenth_of_a_second),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
