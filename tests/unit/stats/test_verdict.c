#include "synthetic.h"

#include "stats/drift.h"
#include "stats/student.h"
#include "stats/verdict.h"

#define CELLS 20
#define REPORTS 1000

static Estimate with_p_value(double chance, double direction)
{
    return (Estimate){exp(direction * 0.1 * student_critical(chance / 2, 9)), 0.1, 10};
}

static void test_holm_steps_down_and_stops_at_the_first_failure(void **state)
{
    (void)state;
    /* Of five comparisons, the limits are 0.01, 0.0125, 0.0167, 0.025 and 0.05. */
    const Estimate ratios[] = {
        with_p_value(0.021, 1), with_p_value(0.012, -1), {2, NAN, 1},
        with_p_value(0.009, 1), with_p_value(0.02, 1),   with_p_value(0.04, 1)};
    static const char *const wanted[] = {"undecided", "slower",    "undecided",
                                         "faster",    "undecided", "undecided"};
    Verdict verdicts[COUNT_OF(ratios)];
    verdict_judge(ratios, COUNT_OF(ratios), SAMPLING_FIXED, 0.02, verdicts);
    for (size_t i = 0; i < COUNT_OF(ratios); i++)
        assert_string_equal(verdict_name(verdicts[i]), wanted[i]);
}

static void test_same_needs_the_whole_interval_inside_the_margin(void **state)
{
    (void)state;
    const Estimate ratios[] = {{1.01, 0.001, 10}, {1, 0.02, 10}, {1.019, 0.001, 10}};
    Verdict verdicts[COUNT_OF(ratios)];
    verdict_judge(ratios, COUNT_OF(ratios), SAMPLING_FIXED, 0.02, verdicts);
    assert_int_equal(verdicts[0], VERDICT_SAME);
    assert_int_equal(verdicts[1], VERDICT_UNDECIDED);
    assert_int_equal(verdicts[2], VERDICT_FASTER);
}

static double share_with_a_false_win(Sampling sampling, double noise)
{
    Rng rng = rng_seeded(3);
    const World world = {.ratio = 1, .noise = noise};
    double wrong = 0;
    for (size_t report = 0; report < REPORTS; report++) {
        Estimate ratios[CELLS];
        Verdict verdicts[CELLS];
        for (size_t i = 0; i < CELLS; i++)
            ratios[i] = sampling == SAMPLING_FIXED ? synthetic_fixed(&rng, world, 6)
                                                   : synthetic_sequential(&rng, world, 0.03);
        verdict_judge(ratios, CELLS, sampling, 0, verdicts);
        bool any = false;
        for (size_t i = 0; i < CELLS; i++)
            any = any || verdicts[i] != VERDICT_UNDECIDED;
        wrong += any ? 1 : 0;
    }
    return wrong / REPORTS;
}

static void test_identical_builds_seldom_show_any_win(void **state)
{
    (void)state;
    assert_between(share_with_a_false_win(SAMPLING_FIXED, 0.05), 0.03, 0.065);
    assert_between(share_with_a_false_win(SAMPLING_SEQUENTIAL, 0.015), 0, 0.065);
    assert_between(share_with_a_false_win(SAMPLING_SEQUENTIAL, 0.03), 0, 0.065);
    assert_between(share_with_a_false_win(SAMPLING_SEQUENTIAL, 0.05), 0, 0.065);
}

static void test_five_percent_more_work_is_found(void **state)
{
    (void)state;
    Rng rng = rng_seeded(4);
    double found = 0;
    for (size_t i = 0; i < REPORTS; i++) {
        const Estimate ratio = synthetic_fixed(&rng, (World){.ratio = 1 / 1.05, .noise = 0.02}, 8);
        Verdict verdict = VERDICT_UNDECIDED;
        verdict_judge(&ratio, 1, SAMPLING_FIXED, VERDICT_DEFAULT_MARGIN, &verdict);
        found += verdict == VERDICT_SLOWER ? 1 : 0;
    }
    assert_between(found / REPORTS, 0.95, 1);
}

static void test_the_gate_fails_only_what_is_surely_past_the_limit(void **state)
{
    (void)state;
    const Estimate ratios[] = {
        {0.8, 0.01, 10}, {0.97, 0.001, 10}, {0.9, 0.1, 10}, {2, 0.001, 10}, {0.1, NAN, 1}};
    bool too_slow[COUNT_OF(ratios)];
    assert_int_equal(verdict_gate(ratios, COUNT_OF(ratios), SAMPLING_FIXED, 0.05, too_slow), 1);
    assert_true(too_slow[0]);
    assert_int_equal(verdict_gate(ratios, COUNT_OF(ratios), SAMPLING_FIXED, 0, NULL), 2);
    assert_int_equal(verdict_gate(ratios, COUNT_OF(ratios), SAMPLING_FIXED, 1.5, NULL), 0);
    assert_int_equal(verdict_gate(NULL, 0, SAMPLING_FIXED, 0, NULL), 0);
}

static void test_the_gate_seldom_fails_a_build_at_the_limit(void **state)
{
    (void)state;
    Rng rng = rng_seeded(5);
    double failed = 0;
    for (size_t report = 0; report < REPORTS; report++) {
        Estimate ratios[CELLS];
        for (size_t i = 0; i < CELLS; i++)
            ratios[i] = synthetic_fixed(&rng, (World){.ratio = 0.95, .noise = 0.03}, 6);
        failed += verdict_gate(ratios, CELLS, SAMPLING_FIXED, 0.05, NULL) > 0 ? 1 : 0;
    }
    assert_between(failed / REPORTS, 0.01, 0.04);
}

static double share_called_drifting(double late_over_early)
{
    Rng rng = rng_seeded(6);
    double called = 0;
    for (size_t i = 0; i < REPORTS; i++) {
        const Estimate drift =
            synthetic_fixed(&rng, (World){.ratio = late_over_early, .noise = 0.03}, 6);
        called += drift_is_evident(&drift) ? 1 : 0;
    }
    return called / REPORTS;
}

static void test_drift_is_told_from_noise(void **state)
{
    (void)state;
    const Halves halves =
        drift_halves((const Tally[]){{10, 1}, {20, 1}, {99, 1}, {30, 1}, {30, 1}}, 5);
    const Halves rounds[] = {halves, drift_halves((const Tally[]){{7, 1}}, 1), halves};
    const Estimate drift = drift_estimate(rounds, COUNT_OF(rounds));
    assert_int_equal(drift.rounds, 2);
    assert_near(drift.value, 2, 1e-12);
    assert_between(share_called_drifting(1), 0, 0.005);
    assert_between(share_called_drifting(1.2), 0.95, 1);
    assert_between(share_called_drifting(0.8), 0.95, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_holm_steps_down_and_stops_at_the_first_failure),
        cmocka_unit_test(test_same_needs_the_whole_interval_inside_the_margin),
        cmocka_unit_test(test_identical_builds_seldom_show_any_win),
        cmocka_unit_test(test_five_percent_more_work_is_found),
        cmocka_unit_test(test_the_gate_fails_only_what_is_surely_past_the_limit),
        cmocka_unit_test(test_the_gate_seldom_fails_a_build_at_the_limit),
        cmocka_unit_test(test_drift_is_told_from_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
