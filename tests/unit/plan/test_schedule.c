#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/clock.h"
#include "plan/schedule.h"

static void test_every_build_has_the_same_mean_place_in_two_passes(void **state)
{
    (void)state;
    Rng rng = rng_seeded(7);
    for (size_t builds = 1; builds <= 5; builds++) {
        size_t order[5];
        size_t went_first[5] = {0};
        for (int32_t pair = 0; pair < 500; pair++) {
            size_t places[5] = {0};
            for (int32_t pass = 2 * pair; pass < 2 * pair + 2; pass++) {
                schedule_pass(&rng, pass, order, builds);
                went_first[order[0]] += pass % 2 == 0;
                for (size_t place = 0; place < builds; place++)
                    places[order[place]] += place + 1;
            }
            for (size_t build = 0; build < builds; build++)
                assert_int_equal(places[build], builds + 1);
        }
        for (size_t build = 0; build < builds; build++)
            assert_in_range(went_first[build], 350 / builds, 650 / builds);
    }
}

static void test_costly_rounds_are_fewer_but_still_give_an_interval(void **state)
{
    (void)state;
    Config config = config_defaults();
    assert_true(schedule_rounds(&config, 0.05) > schedule_rounds(&config, 0.2));
    assert_int_equal(schedule_rounds(&config, INFINITY), 3);
    config.precision = 1;
    assert_int_equal(schedule_rounds(&config, INFINITY), 4);
    config.rounds = 9;
    assert_int_equal(schedule_rounds(&config, 0.05), 9);
}

static void test_slices_fill_the_round_and_hold_many_transactions(void **state)
{
    (void)state;
    Config config = config_defaults();
    const double latencies[] = {1e-5, 1e-3, 0.02};
    for (size_t i = 0; i < 3; i++) {
        const Slicing slicing = schedule_slices(&config, 2, latencies[i], 4, 2);
        assert_int_equal(slicing.count % 2, 0);
        assert_true(fabs(clock_seconds(slicing.count * slicing.length) - 2) < 1e-6);
        assert_true(clock_seconds(slicing.length) >= 6 * latencies[i]);
        assert_in_range(slicing.lead, 1, slicing.length / 4);
    }
    const Slicing slow = schedule_slices(&config, 2, 8, 1, 2);
    assert_int_equal(slow.count, 1);
    assert_int_equal(slow.lead, 0);

    const Slicing alone = schedule_slices(&config, 2, 1e-5, 4, 1);
    assert_true(alone.length > 4 * schedule_slices(&config, 2, 1e-5, 4, 2).length);

    config.slice_ms = 100;
    assert_int_equal(schedule_slices(&config, 2, 1e-4, 4, 2).count, 20);
    config.slice_ms = 0;
    assert_int_equal(schedule_slices(&config, 2, 1e-4, 4, 2).length, 2 * NS_PER_S);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_build_has_the_same_mean_place_in_two_passes),
        cmocka_unit_test(test_costly_rounds_are_fewer_but_still_give_an_interval),
        cmocka_unit_test(test_slices_fill_the_round_and_hold_many_transactions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
