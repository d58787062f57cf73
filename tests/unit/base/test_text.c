#include "scratch.h"

#include "base/digest.h"

static void test_text_grows_and_is_handed_over(void **state)
{
    (void)state;
    Text text = {0};
    assert_string_equal(text_string(&text), "");
    for (int32_t i = 0; i < 1000; i++)
        text_addf(&text, "%04d", i);
    assert_int_equal(text.length, 4000);
    assert_true(str_ends_with(text_string(&text), "09980999"));
    text_clear(&text);
    text_add_bytes(&text, "abc", 2);
    text_add_char(&text, '!');
    assert_owned_equal(text_take(&text), "ab!");
    assert_owned_equal(text_take(&text), "");
}

static void test_string_helpers(void **state)
{
    (void)state;
    assert_owned_equal(str_trimmed(" \t a b\n"), "a b");
    assert_owned_equal(str_trimmed("  "), "");
    assert_owned_equal(str_replaced("aaa", "aa", "a-"), "a-a");
    assert_owned_equal(str_replaced("abc", "", "x"), "abc");
    assert_false(str_ends_with("a", "ba"));
    assert_true(str_has_word("x FROM t", "from"));
    assert_false(str_has_word("from_t xfrom", "from"));
    char *slot = str_copy("own");
    str_assign(&slot, slot + 1);
    assert_owned_equal(slot, "wn");
}

static void test_an_error_takes_context_and_keeps_whole_characters(void **state)
{
    (void)state;
    Error err;
    assert_false(FAIL_HINT(&err, ERROR_INPUT, "Cure it.", "bad %d\n", 7));
    error_context(&err, "line %d", 2);
    assert_string_equal(err.message, "line 2: bad 7");
    assert_string_equal(err.hint, "Cure it.");
    Text text = {0};
    for (size_t i = 0; i < sizeof err.message; i++)
        text_add(&text, "\xC3\xA9");
    error_set(&err, ERROR_SQL, "%s", text_string(&text));
    assert_true(str_ends_with(err.message, "\xC3\xA9"));
    assert_string_equal(err.hint, "");
    text_free(&text);
}

static void test_the_digest_is_fnv_1a(void **state)
{
    (void)state;
    assert_string_equal(digest_label(digest_bytes(DIGEST_START, "foobar", 6)).text,
                        "85944171f73967e8");
    assert_int_not_equal(digest_string(digest_string(DIGEST_START, "a"), "bc"),
                         digest_string(digest_string(DIGEST_START, "ab"), "c"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_text_grows_and_is_handed_over),
        cmocka_unit_test(test_string_helpers),
        cmocka_unit_test(test_an_error_takes_context_and_keeps_whole_characters),
        cmocka_unit_test(test_the_digest_is_fnv_1a),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
