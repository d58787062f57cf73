#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/clock.h"
#include "lang/program.h"
#include "load/schedule.h"

static Poisson at_rate(double rate)
{
    Poisson schedule = {.rng = rng_seeded(1)};
    poisson_start(&schedule, rate, NS_PER_S);
    return schedule;
}

static void test_the_count_is_the_rate_times_the_time(void **state)
{
    (void)state;
    Poisson schedule = at_rate(1000);
    assert_in_range(poisson_count_until(&schedule, 11 * NS_PER_S), 9600, 10400);
    assert_int_equal(poisson_count_until(&schedule, 11 * NS_PER_S), 0);
    schedule = at_rate(1e8);
    assert_in_range(poisson_count_until(&schedule, 1001 * NS_PER_S), 99999000000, 100001000000);
    schedule = at_rate(0);
    assert_int_equal(poisson_count_until(&schedule, 11 * NS_PER_S), 0);
}

static void test_gaps_are_exponential(void **state)
{
    (void)state;
    Poisson schedule = at_rate(1000);
    int64_t longer_than_the_mean = 0;
    for (int i = 0; i < 10000; i++) {
        const int64_t before = schedule.due;
        longer_than_the_mean += poisson_next(&schedule) - before > NS_PER_MS;
    }
    assert_in_range(longer_than_the_mean, 3500, 3860); /* one in e */
}

static void test_a_tiny_rate_does_not_overflow(void **state)
{
    (void)state;
    Poisson schedule = at_rate(1e-200);
    for (int i = 0; i < 100; i++)
        assert_true(poisson_next(&schedule) > 1000000 * NS_PER_S);
}

static int64_t first_gap(Schedule *schedule, int64_t arrivals, int64_t now)
{
    const Phase phase = {.kind = PHASE_PLAIN, .rate = 1000, .arrivals = arrivals};
    schedule_start(schedule, &phase, now);
    return poisson_next(schedule_due_times(schedule, 0)) - now;
}

static void test_arms_have_the_same_arrivals_whatever_they_drew_before(void **state)
{
    (void)state;
    Error err;
    const ScriptSource script = {"script", "SELECT 1;", 1, NULL};
    const Program *program = program_new(&script, 1, &(ProgramOptions){0}, &err);
    Schedule *one = schedule_new(program, (ClientRange){0, 1, 1}, 7);
    Schedule *other = schedule_new(program, (ClientRange){0, 1, 1}, 7);
    const int64_t earlier = first_gap(one, 1, NS_PER_S);
    const int64_t later = first_gap(one, 2, 2 * NS_PER_S);
    assert_int_not_equal(later, earlier);
    assert_int_equal(first_gap(other, 2, 3 * NS_PER_S), later);
    schedule_free(one);
    schedule_free(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_count_is_the_rate_times_the_time),
        cmocka_unit_test(test_arms_have_the_same_arrivals_whatever_they_drew_before),
        cmocka_unit_test(test_gaps_are_exponential),
        cmocka_unit_test(test_a_tiny_rate_does_not_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
