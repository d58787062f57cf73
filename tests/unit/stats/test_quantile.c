/* The middle of a few measurements. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>

#include "stats/quantile.h"

static void the_median_is_one_of_the_values(void **state)
{
    (void)state;
    assert_true(isnan(quantile_median(NULL, 0)));
    assert_true(quantile_median((double[]){7}, 1) == 7);
    assert_true(quantile_median((double[]){900, 1, 2}, 3) == 2);
    assert_true(quantile_median((double[]){4, 1, 3, 2}, 4) == 2);
}

static void the_interquartile_mean_leaves_out_both_tails(void **state)
{
    (void)state;
    assert_true(isnan(quantile_interquartile_mean(NULL, 0)));
    assert_true(quantile_interquartile_mean((double[]){1, 2}, 2) == 1.5);
    assert_true(quantile_interquartile_mean((double[]){900, 2, 3, -900}, 4) == 2.5);
    assert_true(quantile_interquartile_mean((double[]){5, 90, 0, 4, 4, 80, 4, 1}, 8) == 4.25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_median_is_one_of_the_values),
        cmocka_unit_test(the_interquartile_mean_leaves_out_both_tails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
