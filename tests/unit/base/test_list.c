#include "scratch.h"

static void test_a_list_always_ends_in_null(void **state)
{
    (void)state;
    List list = {0};
    for (size_t i = 1; i <= 70; i++) {
        list_add(&list, "x");
        assert_int_equal(list.count, i);
        assert_null(list.items[i]);
    }
    list_free(&list);
    assert_owned_equal(list_join(&list, ","), "");
}

static void test_split_sort_and_join(void **state)
{
    (void)state;
    List list = {0};
    list_add_split(&list, ", c,,a b ", ", ");
    list_sort(&list);
    assert_owned_equal(list_join(&list, "+"), "a+b+c");
    assert_true(list_has(&list, "b") && !list_has(&list, ""));
    list_free(&list);
}

static void test_a_shell_command_quotes_only_what_needs_it(void **state)
{
    (void)state;
    List list = {0};
    list_add_each(&list, "run", "--set=a=1", "", "it's $x", NULL);
    assert_owned_equal(list_shell_command(&list), "run --set=a=1 '' 'it'\\''s $x'");
    list_free(&list);
}

static void test_pairs_keep_their_first_order_and_last_value(void **state)
{
    (void)state;
    Pairs pairs = {0};
    pairs_set(&pairs, "b", "1");
    pairs_set(&pairs, "a", "2");
    pairs_set(&pairs, "b", "3");
    assert_int_equal(pairs.count, 2);
    assert_string_equal(pairs.items[0].value, "3");
    assert_string_equal(pairs_get(&pairs, "a"), "2");
    assert_null(pairs_get(&pairs, "c"));
    pairs_free(&pairs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_list_always_ends_in_null),
        cmocka_unit_test(test_split_sort_and_join),
        cmocka_unit_test(test_a_shell_command_quotes_only_what_needs_it),
        cmocka_unit_test(test_pairs_keep_their_first_order_and_last_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
