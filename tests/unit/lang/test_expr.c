#include "support.h"

static void check(const char *expression, const char *expected)
{
    char *script = str_format("\\set x %s\n:x", expression);
    assert_string_equal(trace(script, PROTOCOL_SIMPLE), expected);
}

static void operators_bind_as_in_pgbench(void **state)
{
    (void)state;
    check("1 + 2 * 3 - 4", "3");
    check("~1+1", "-3");
    check("2*~1+1", "-6");
    check("1|2&4", "0");
    check("1<<2+1", "8");
    check("not 1 = 2 and true", "true");
    check("1 < 2 is not true", "false");
    check("true or true and false", "true");
}

static void integers_truncate_and_do_not_overflow(void **state)
{
    (void)state;
    check("-7/2", "-3");
    check("-7%2", "-1");
    check("-9223372036854775808", "-9223372036854775808");
    check("-9223372036854775808 % -1", "0");
    check("-9223372036854775808 / -1", "!s.sql:1: integer overflow in -9223372036854775808 / -1");
    check("9223372036854775807 + 1", "!s.sql:1: integer overflow in 9223372036854775807 + 1");
    check("4294967296 * 4294967296", "!s.sql:1: integer overflow in 4294967296 * 4294967296");
    check("1 % 0", "!s.sql:1: division by zero");
    check("1 << 64", "1");
}

static void doubles_round_and_print_as_in_pgbench(void **state)
{
    (void)state;
    check("int(2.5)", "2");
    check("int(3.5)", "4");
    check("0.1 + 0.2", "0.3");
    check("1e15", "1e+15");
    check("-1.0/0", "-Infinity");
    check("sqrt(-1)", "NaN");
    check("greatest(1, 2.0) / 4", "0.5");
    check("pow(2, 3) / 16", "0.5");
    check("int(1e19)", "!s.sql:1: 1e+19 cannot be used as a 64-bit integer");
}

static void null_spreads_and_logic_is_lazy(void **state)
{
    (void)state;
    check("NULL OR TRUE", "NULL");
    check("least(1, NULL)", "NULL");
    check("null is not false", "true");
    check("true or 1/0", "true");
    check("case when 0 then 1/0 when 0.5 then 2 else 1/0 end", "2");
    check("case when null then 1 end", "NULL");
    check("1 AND TRUE", "!s.sql:1: 1 cannot be used as a boolean");
    check("abs(true)", "!s.sql:1: true cannot be used as a number");
}

static void draws_and_hashes_match_pgbench(void **state)
{
    (void)state;
    check("random(10, 19)", "17");
    check("random(4, 4) * 0 + random(10, 19)", "17");
    check("hash(10, 5432)", "-5817877081768721676");
    check("hash_fnv1a(10, 5432)", "-7793829335365542153");
    check(":default_seed", "7590783070443337668");
    check("hash(1) = hash_murmur2(1, :default_seed)", "true");
    check("permute(-1, 10) = permute(19, 10, :default_seed)", "true");
}

static void functions_check_their_arguments(void **state)
{
    (void)state;
    check("abs(, -1)", "1");
    check("random(2, 1)", "!s.sql:1: the random range from 2 to 1 is empty");
    check("random(0, 9223372036854775807)",
          "!s.sql:1: the random range from 0 to 9223372036854775807 is too wide");
    check("random_zipfian(1, 9, 1)",
          "!s.sql:1: random_zipfian() needs a parameter from 1.001 to 1000, not 1");
    check("random_gaussian(1, 9, 1)",
          "!s.sql:1: random_gaussian() needs a finite parameter of at least 2, not 1");
    check("random_exponential(1, 9, 0)",
          "!s.sql:1: random_exponential() needs a positive parameter, not 0");
    check("permute(1, 0)", "!s.sql:1: permute() needs a positive size, not 0");
    check(":y", "!s.sql:1: variable :y is not set");
}

static void syntax_errors_name_their_column(void **state)
{
    (void)state;
    check("1 +", "!s.sql:1:11: expected a value, found the end of the line");
    check("1;", "!s.sql:1:9: expected an operator, found \";\"");
    check("1 + \\\n  (2", "!s.sql:2:5: expected \")\", found the end of the line");
    check(":\xC3\xA9 + y", "!s.sql:1:13: expected a value, found \"y\"");
    check("1 < 2 < 3", "!s.sql:1:14: comparisons do not chain");
    check("rand(1)", "!s.sql:1:8: unknown function \"rand\"");
    check("hash()", "!s.sql:1:8: hash() takes 1 to 2 arguments, not 0");
    check("1e999", "!s.sql:1:8: the number 1e999 is out of range");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_in_pgbench),
        cmocka_unit_test(integers_truncate_and_do_not_overflow),
        cmocka_unit_test(doubles_round_and_print_as_in_pgbench),
        cmocka_unit_test(null_spreads_and_logic_is_lazy),
        cmocka_unit_test(draws_and_hashes_match_pgbench),
        cmocka_unit_test(functions_check_their_arguments),
        cmocka_unit_test(syntax_errors_name_their_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
