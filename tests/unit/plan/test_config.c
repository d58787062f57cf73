#include "choices.h"

#include "base/mem.h"

static Error err;

static void assert_script(const char *choice, const char *expected_path, int64_t expected_weight)
{
    ScriptChoice script;
    assert_true(config_split_script(choice, &script, &err));
    assert_string_equal(script.path, expected_path);
    assert_int_equal(script.weight, expected_weight);
}

static void a_weight_follows_the_last_at_sign_of_the_name(void **state)
{
    (void)state;
    assert_script("read.sql", "read.sql", 1);
    assert_script("read.sql@9", "read.sql", 9);
    assert_script("read.sql@0", "read.sql", 0);
    assert_script("a@b.sql@2147483647", "a@b.sql", INT32_MAX);
    assert_script("me@work/read.sql", "me@work/read.sql", 1);
}

static void a_bad_weight_is_refused(void **state)
{
    (void)state;
    static const char *const choices[] = {"a@", "a@-1", "a@1.5", "a@x", "a@2147483648"};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        ScriptChoice script;
        assert_false(config_split_script(choices[i], &script, &err));
        assert_refusal(&err, choices[i]);
    }
}

static void an_equals_sign_in_a_spec_makes_no_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"release:12", "release:12"},
        {"old=release:12", "release:12"},
        {"/builds/O=2/bin", "/builds/O=2/bin"},
        {"old=/builds/O=2/bin", "/builds/O=2/bin"},
        {"postgresql:///db?port=5433", "postgresql:///db?port=5433"},
        {"live=postgresql:///db?port=5433", "postgresql:///db?port=5433"},
        {"=1+1=release:12", "release:12"},
        {"old=", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(config_build_spec(cases[i][0]), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_weight_follows_the_last_at_sign_of_the_name),
        cmocka_unit_test(a_bad_weight_is_refused),
        cmocka_unit_test(an_equals_sign_in_a_spec_makes_no_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
