#include "fixture.h"

#include "analysis/pairing.h"

static Sample sample_of(int32_t round, int64_t transactions)
{
    return (Sample){.round = round, .transactions = transactions, .seconds = 1};
}

static void test_only_rounds_that_both_arms_have_are_divided(void **state)
{
    (void)state;
    /* The machine was ten times as fast in the baseline's other block, and in a lone round. */
    Sample first[] = {sample_of(1, 1000), sample_of(2, 1000), sample_of(3, 100), sample_of(4, 50)};
    Sample second[] = {sample_of(3, 200), sample_of(4, 100), sample_of(5, 3000)};
    const Result baseline = {.comparison = 1, .samples = first, .sample_count = COUNT_OF(first)};
    Result arm = {.comparison = 1, .samples = second, .sample_count = COUNT_OF(second)};

    const Estimate ratio = pairing_ratio(&baseline, &arm, METRIC_TPS);
    const Interval interval = estimate_interval(&ratio, 0.05, SAMPLING_FIXED);
    assert_true(fabs(ratio.value - 2) < 1e-9);
    assert_true(interval.low > 1.9 && interval.high < 2.1);
    assert_true(fabs(pairing_figure(&arm, METRIC_TPS).value - 1100) < 1e-9);

    arm.comparison = 2;
    assert_true(isnan(pairing_ratio(&baseline, &arm, METRIC_TPS).value));
    arm = (Result){.comparison = 1, .samples = &second[2], .sample_count = 1};
    assert_true(isnan(pairing_ratio(&baseline, &arm, METRIC_TPS).value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_rounds_that_both_arms_have_are_divided),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
