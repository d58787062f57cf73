#include "choices.h"

#include "base/mem.h"
#include "plan/vary.h"

static void values_are_split_as_people_write_them(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"JIT=on,off", "jit", "on|off"},
        {"work_mem=1MB 2MB, 3MB", "work_mem", "1MB|2MB|3MB"},
        {"work_mem=4 MB,8 MB", "work_mem", "4 MB|8 MB"},
        {"a=read committed,repeatable read", "a", "read committed|repeatable read"},
        {"a=read committed repeatable read serializable", "a",
         "read committed|repeatable read|serializable"},
        {"search_path='a, b','it''s',c", "search_path", "a, b|it's|c"},
        {"a=x 'y z'", "a", "x|y z"},
        {"a='',x", "a", "|x"},
        {":Rows=10,20", ":Rows", "10|20"},
        {":keys=1 2,3 4", ":keys", "1 2|3 4"},
        {":test=a=1,a=2", ":test", "a=1|a=2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error err;
        List values = {0};
        char *name = vary_parse(cases[i][0], &values, &err);
        char *joined = list_join(&values, "|");
        assert_string_equal(name, cases[i][1]);
        assert_string_equal(joined, cases[i][2]);
    }
}

static void mistakes_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "cannot take \"\""},   {"jit", "\"jit\""},     {"jit=", "\"jit=\""},
        {"=1,2", "\"=1,2\""},       {":=1,2", "\":=1,2\""}, {":", "\":\""},
        {"a b=1,2", "\"a b=1,2\""}, {"a='1,2", "a='1,2"},   {":parts=1,2", ":parts"},
        {":a=x; y,z", "\"x; y\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error err;
        List values = {0};
        assert_null(vary_parse(cases[i][0], &values, &err));
        assert_refusal(&err, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_split_as_people_write_them),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
