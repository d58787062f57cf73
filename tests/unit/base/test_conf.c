#include "scratch.h"

#include "base/conf.h"

static void test_values_are_read_as_the_server_reads_them(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a = 16GB", "16GB"},
        {"\t a\toff# why", "off"},
        {"a=1\r\n# a = 2\r\n\r\na=3 \r\n", "3"},
        {"a = ''", ""},
        {"a = ' it''s # \\'so\\' ' # why", " it's # 'so' "},
        {"a = '\\t\\n\\1011\\7\\q\\\\'", "\t\nA1\7q\\"},
        {"a = \"0, \\n\"\"\"", "0, \\n\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error err;
        Pairs settings = {0};
        scratch_write("f", cases[i][0]);
        assert_true(conf_read_settings("f", &settings, &err));
        assert_int_equal(settings.count, 1);
        assert_string_equal(pairs_get(&settings, "a"), cases[i][1]);
        pairs_free(&settings);
    }
}

static void test_a_bad_setting_is_blamed_on_its_line(void **state)
{
    (void)state;
    static const char *const cases[] = {"#\na",       "\na = # 1",     "\n= 1",     "\na = 'b",
                                        "\na = 'b\\", "\na = 'b\\''c", "\na = 'b''"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error err;
        Pairs settings = {0};
        scratch_write("f", cases[i]);
        assert_false(conf_read_settings("f", &settings, &err));
        assert_true(str_starts_with(err.message, "f:2: "));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(test_values_are_read_as_the_server_reads_them),
        FOLDER_TEST(test_a_bad_setting_is_blamed_on_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
