#include "synthetic.h"

#include "stats/student.h"

static void test_critical_values_match_the_printed_table(void **state)
{
    (void)state;
    static const double tails[] = {0.1, 0.05, 0.025, 0.01, 0.005, 0.0005};
    static const struct {
        double freedom;
        double values[COUNT_OF(tails)];
    } table[] = {
        {1, {3.078, 6.314, 12.706, 31.821, 63.657, 636.619}},
        {2, {1.886, 2.920, 4.303, 6.965, 9.925, 31.599}},
        {3, {1.638, 2.353, 3.182, 4.541, 5.841, 12.924}},
        {4, {1.533, 2.132, 2.776, 3.747, 4.604, 8.610}},
        {5, {1.476, 2.015, 2.571, 3.365, 4.032, 6.869}},
        {10, {1.372, 1.812, 2.228, 2.764, 3.169, 4.587}},
        {20, {1.325, 1.725, 2.086, 2.528, 2.845, 3.850}},
        {30, {1.310, 1.697, 2.042, 2.457, 2.750, 3.646}},
        {120, {1.289, 1.658, 1.980, 2.358, 2.617, 3.373}},
        {1e6, {1.282, 1.645, 1.960, 2.326, 2.576, 3.291}},
    };
    for (size_t row = 0; row < COUNT_OF(table); row++) {
        for (size_t i = 0; i < COUNT_OF(tails); i++)
            assert_near(student_critical(tails[i], table[row].freedom), table[row].values[i],
                        0.00051);
    }
}

static void test_tails_match_the_closed_forms(void **state)
{
    (void)state;
    for (int32_t step = -20; step < 40; step++) {
        const double t = pow(1.5, step);
        const double root = sqrt(2 + t * t);
        assert_near(student_tail(t, 1) / (atan(1 / t) / M_PI), 1, 1e-10);
        assert_near(student_tail(t, 2) * root * (root + t), 1, 1e-10);
    }
}

static void test_critical_inverts_tail_far_out(void **state)
{
    (void)state;
    static const double freedoms[] = {1, 2.5, 7, 99, 5000};
    for (size_t i = 0; i < COUNT_OF(freedoms); i++) {
        for (int32_t power = 1; power <= 12; power++) {
            const double tail = pow(10, -power);
            assert_near(student_tail(student_critical(tail, freedoms[i]), freedoms[i]) / tail, 1,
                        1e-6);
        }
    }
}

static void test_edges(void **state)
{
    (void)state;
    assert_near(student_tail(0, 5), 0.5, 0);
    assert_near(student_tail(INFINITY, 5), 0, 0);
    assert_near(student_tail(-2.571, 5), 0.975, 1e-4);
    assert_near(student_critical(0.975, 5), -2.571, 1e-3);
    assert_true(isnan(student_tail(NAN, 5)) && isnan(student_tail(1, 0)));
    assert_true(isnan(student_critical(0, 5)) && isnan(student_critical(1, 5)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_critical_values_match_the_printed_table),
        cmocka_unit_test(test_tails_match_the_closed_forms),
        cmocka_unit_test(test_critical_inverts_tail_far_out),
        cmocka_unit_test(test_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
