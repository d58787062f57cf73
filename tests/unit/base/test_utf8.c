#include "scratch.h"

#include <locale.h>

#include "base/utf8.h"

static void test_characters_are_decoded_and_measured(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        Utf8Char wanted;
    } cases[] = {
        {"ab", {'a', 1, 1}},        {"\u00E9x", {0xE9, 2, 1}},       {"\u0301", {0x301, 2, 0}},
        {"\u65E5", {0x65E5, 3, 2}}, {"\U0001F600", {0x1F600, 4, 2}}, {"\xC2\x85", {0x85, 2, 1}},
        {"\xE2\x82", {WEOF, 1, 1}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Utf8Char found = utf8_first(cases[i].text);
        assert_int_equal(found.code, cases[i].wanted.code);
        assert_int_equal(found.length, cases[i].wanted.length);
        assert_int_equal(found.width, cases[i].wanted.width);
    }
    assert_ptr_equal(uselocale((locale_t)0), LC_GLOBAL_LOCALE);
}

static void test_only_unicode_is_valid(void **state)
{
    (void)state;
    static const char *const wrong[] = {"caf\xE9",
                                        "\x80",
                                        "\xC0\x80",
                                        "\xE0\x80\xAF",
                                        "\xED\xA0\x80",
                                        "\xF4\x90\x80\x80",
                                        "\xF8\x88\x80\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(utf8_is_valid(wrong[i]));
    assert_true(utf8_is_valid("caf\u00E9 \xEF\xBF\xBF \xF4\x8F\xBF\xBF"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_characters_are_decoded_and_measured),
        cmocka_unit_test(test_only_unicode_is_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
