#include "synthetic.h"

#include "stats/histogram.h"

static void test_every_value_is_within_the_error_bound(void **state)
{
    (void)state;
    Rng rng = rng_seeded(1);
    for (size_t i = 0; i < 5000; i++) {
        const double value = i < 300 ? (double)i : floor(pow(2, 44 * rng_real(&rng)));
        Histogram histogram = {0};
        histogram_add(&histogram, (int64_t)value);
        assert_near(histogram_percentile_ms(&histogram, 0.5) * 1e6, value,
                    value < 64 ? 1e-9 : value / 64);
    }
}

static void test_percentiles_take_the_nearest_rank(void **state)
{
    (void)state;
    Histogram low = {0};
    Histogram high = {0};
    for (int64_t i = 1; i <= 50; i++) {
        histogram_add(&low, i);
        histogram_add(&high, 1000000 * i);
    }
    histogram_merge(&low, &high);
    assert_near(histogram_percentile_ms(&low, 0), 1e-6, 1e-12);
    assert_near(histogram_percentile_ms(&low, 0.07), 7e-6, 1e-12);
    assert_near(histogram_percentile_ms(&low, 0.5), 50e-6, 1e-12);
    assert_near(histogram_percentile_ms(&low, 0.51), 1, 1.0 / 64);
    assert_near(histogram_percentile_ms(&low, 1), 50, 50.0 / 64);
    assert_near(histogram_mean_ms(&low), 12.75001275, 1e-9);
    histogram_add(&low, 7);
    assert_int_equal(histogram_max(&low), 50000000);
}

static void test_extremes_land_in_the_end_buckets(void **state)
{
    (void)state;
    Histogram histogram = {0};
    assert_true(isnan(histogram_mean_ms(&histogram)));
    histogram_add(&histogram, -5);
    histogram_add(&histogram, INT64_MAX);
    histogram_add(&histogram, INT64_C(1) << 44);
    assert_int_equal(histogram.buckets[0], 1);
    assert_int_equal(histogram.buckets[HISTOGRAM_BUCKETS - 1], 2);
}

static void test_the_encoding_is_fixed_and_reads_back(void **state)
{
    (void)state;
    Histogram histogram = {0};
    histogram_add(&histogram, 63);
    histogram_add(&histogram, 1000000);
    Text text = {0};
    histogram_encode(&histogram, &text);
    assert_string_equal(text_string(&text), "n=2 sum=1000063 63=1 509=1");
    Histogram copy = {0};
    assert_true(histogram_decode(&copy, text_string(&text)));
    histogram.max = 0; /* a sample keeps it in a column of its own */
    assert_memory_equal(&copy, &histogram, sizeof copy);
}

static void test_a_mean_alone_has_no_percentiles(void **state)
{
    (void)state;
    Histogram histogram = {0};
    assert_true(histogram_decode(&histogram, "n=4 sum=8000000"));
    assert_near(histogram_mean_ms(&histogram), 2, 0);
    assert_true(isnan(histogram_percentile_ms(&histogram, 0.5)));
}

static void test_damaged_text_changes_nothing(void **state)
{
    (void)state;
    static const char *const damaged[] = {"",
                                          "n=1",
                                          "n=-1 sum=0",
                                          "n=2 sum=9 5=1",
                                          "n=1 sum=9 5=2",
                                          "n=1 sum=9 1280=1",
                                          "n=2 sum=9 5=1 5=1",
                                          "n=1 sum=9 5=",
                                          "n=99999999999999999999 sum=1"};
    static const Histogram empty;
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        Histogram histogram = {0};
        assert_false(histogram_decode(&histogram, damaged[i]));
        assert_memory_equal(&histogram, &empty, sizeof empty);
    }
}

static void test_the_median_of_spread_values_is_placed_within_its_bucket(void **state)
{
    (void)state;
    for (int64_t median = 200000; median < 210000; median += 700) {
        Histogram histogram = {0};
        for (int64_t offset = -50000; offset <= 50000; offset += 10)
            histogram_add(&histogram, median + offset);
        const Percentile found = histogram_interpolate(&histogram, 0.5);
        assert_near(found.ms * 1e6, (double)median, 20);
        assert_near(found.bucket_share, 0.04096, 0.001);
    }
    assert_true(isnan(histogram_interpolate(&(Histogram){0}, 0.5).ms));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_value_is_within_the_error_bound),
        cmocka_unit_test(test_percentiles_take_the_nearest_rank),
        cmocka_unit_test(test_the_median_of_spread_values_is_placed_within_its_bucket),
        cmocka_unit_test(test_extremes_land_in_the_end_buckets),
        cmocka_unit_test(test_the_encoding_is_fixed_and_reads_back),
        cmocka_unit_test(test_a_mean_alone_has_no_percentiles),
        cmocka_unit_test(test_damaged_text_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
