#include "scratch.h"

#include "base/number.h"

static void test_parsers_take_good_numbers(void **state)
{
    (void)state;
    int64_t whole = 0;
    double real = 0;
    assert_true(number_parse_int("-9223372036854775808", &whole) && whole == INT64_MIN);
    assert_true(number_parse_count("10K", &whole) && whole == 10000);
    assert_true(number_parse_real("2.5e-1", &real) && real == 0.25);
    assert_true(number_parse_size("1.5 GB", &whole) && whole == 3 * GIGABYTE / 2);
    assert_true(number_parse_size("64m", &whole) && whole == 64 * MEGABYTE);
    assert_int_equal(number_int_or(NULL, 7), 7);
    assert_int_equal(number_int_or("8", 7), 8);
}

static void test_parsers_refuse_the_rest(void **state)
{
    (void)state;
    static const char *const bad[] = {"",    " 1",  "1 ",    "1,5", "0x10",
                                      "nan", "inf", "1e999", "1kk", "-"};
    int64_t whole = 0;
    double real = 0;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(number_parse_int(bad[i], &whole) || number_parse_count(bad[i], &whole) ||
                     number_parse_real(bad[i], &real) || number_parse_size(bad[i], &whole));
    assert_false(number_parse_int("9223372036854775808", &whole));
    assert_false(number_parse_count("9223372036854776k", &whole));
    assert_false(number_parse_size("-1GB", &whole));
    assert_false(number_parse_size("1e9TB", &whole));
}

static void test_labels(void **state)
{
    (void)state;
    assert_string_equal(number_real(1.0 / 3).text, "0.333333");
    assert_string_equal(number_size(3 * GIGABYTE / 2).text, "1.5 GB");
    assert_string_equal(number_size(8192).text, "8 kB");
    assert_string_equal(number_duration(59.6).text, "1 min 0 s");
    assert_string_equal(number_duration(4200).text, "1 h 10 min");
    assert_string_equal(number_duration(-1).text, "0 s");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_parsers_take_good_numbers),
        cmocka_unit_test(test_parsers_refuse_the_rest),
        cmocka_unit_test(test_labels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
