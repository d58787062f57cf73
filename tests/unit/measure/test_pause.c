#include "../common/sandbox.h"

#include <signal.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "measure/pause.h"

/* One look comes `gap` after the one before it. All are in ms. */
static bool is_a_pause(int64_t gap, int64_t longest, int64_t latency)
{
    PauseWatch watch = pause_watch_new();
    pause_watch_begin_timing(&watch, NS_PER_S);
    const int64_t late = NS_PER_S + gap * NS_PER_MS;
    pause_watch_look(&watch, late, late);
    pause_watch_end_timing(&watch, late + NS_PER_MS, longest * NS_PER_MS, latency * NS_PER_MS);
    assert_false(pause_watch_saw_stop(&watch));
    return pause_watch_saw_pause(&watch);
}

static void a_pause_holds_up_both_the_watch_and_a_transaction(void **state)
{
    (void)state;
    assert_true(is_a_pause(4000, 4000, 1));
    assert_false(is_a_pause(100, 100, 1));
    assert_false(is_a_pause(4000, 2, 1));
    assert_false(is_a_pause(50, 4000, 1));
    assert_false(is_a_pause(4000, 4000, 3000));
}

static void only_timed_stretches_count_and_none_is_forgotten(void **state)
{
    (void)state;
    PauseWatch watch = pause_watch_new();
    pause_watch_look(&watch, NS_PER_S, NS_PER_S);
    pause_watch_begin_timing(&watch, 10 * NS_PER_S);
    pause_watch_look(&watch, 10 * NS_PER_S + 1, 15 * NS_PER_S); /* its own work was slow */
    pause_watch_end_timing(&watch, 15 * NS_PER_S + 1, 9 * NS_PER_S, 1);
    assert_false(pause_watch_saw_pause(&watch));

    pause_watch_begin_timing(&watch, 20 * NS_PER_S);
    pause_watch_end_timing(&watch, 21 * NS_PER_S, NS_PER_S, 1);
    pause_watch_begin_timing(&watch, 30 * NS_PER_S);
    pause_watch_end_timing(&watch, 30 * NS_PER_S + 1, 1, 1);
    assert_true(pause_watch_saw_pause(&watch));
}

static void being_continued_is_a_stop_of_that_round_only(void **state)
{
    (void)state;
    interrupt_install();
    const PauseWatch watch = pause_watch_new();
    const int64_t began = clock_now() - 20 * NS_PER_S;
    assert_true(interrupt_is_overdue(began, 10 * NS_PER_S));
    assert_int_equal(raise(SIGCONT), 0);
    assert_false(interrupt_is_overdue(began, 10 * NS_PER_S));
    const PauseWatch next = pause_watch_new();
    assert_true(pause_watch_saw_stop(&watch) && pause_watch_saw_pause(&watch));
    assert_false(pause_watch_saw_pause(&next) || interrupt_pending());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pause_holds_up_both_the_watch_and_a_transaction),
        cmocka_unit_test(only_timed_stretches_count_and_none_is_forgotten),
        cmocka_unit_test(being_continued_is_a_stop_of_that_round_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
