#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/text.h"
#include "diagnose/plan_text.h"

static List lines_of(const char *plan)
{
    List lines = {0};
    list_add_split(&lines, plan, "\n");
    return lines;
}

static void assert_scans(const char *plan, const char *expected)
{
    List lines = lines_of(plan);
    char *names = plan_text_scanned_tables(&lines);
    assert_string_equal(names, expected);
}

static bool has_parameter(const char *plan)
{
    List lines = lines_of(plan);
    return plan_text_has_parameter(&lines);
}

static void times_are_read_by_their_label(void **state)
{
    (void)state;
    List lines = lines_of("Result (actual rows=1 loops=1)\n"
                          "  Output: 'Planning Time: 9'::text\n"
                          "Planning Time: 0.125 ms\n"
                          "Execution Time: 1200.500 ms");
    assert_true(plan_text_milliseconds(&lines, "Planning Time:") == 0.125);
    assert_true(plan_text_milliseconds(&lines, "Execution Time:") == 1200.5);
    assert_true(isnan(plan_text_milliseconds(&lines, "JIT:")));
}

static void only_tables_that_were_scanned_count(void **state)
{
    (void)state;
    assert_scans("Update on public.t (actual rows=0 loops=1)\n"
                 "  Update on public.t1 t_1\n"
                 "  ->  Seq Scan on public.t1 t_1 (actual rows=1 loops=1)\n"
                 "  ->  Seq Scan on public.t2 t_2 (never executed)\n"
                 "  ->  Index Only Scan using t3_a on public.t3 (actual rows=0 loops=1)\n"
                 "  ->  Bitmap Heap Scan on public.t4 (actual rows=0 loops=1)\n"
                 "        ->  Bitmap Index Scan on t4_a (actual rows=0 loops=1)\n"
                 "  ->  CTE Scan on recent (actual rows=0 loops=1)",
                 "public.t1\npublic.t3\npublic.t4");
    assert_scans("Result (actual rows=1 loops=1)", "");
}

static void quoted_names_stay_whole(void **state)
{
    (void)state;
    assert_scans("Seq Scan on \"My Data\".\"a \"\"b\"\"\" x (actual rows=1 loops=1)",
                 "\"My Data\".\"a \"\"b\"\"\"");
    assert_scans("CTE Scan on \"a.b\" (actual rows=1 loops=1)", "");
    assert_scans("Index Scan using \"by day on disk\" on public.t (actual rows=1 loops=1)",
                 "public.t");
}

static void a_parameter_is_told_from_what_looks_like_one(void **state)
{
    (void)state;
    assert_true(has_parameter("Index Cond: (t.a = $1)"));
    assert_false(has_parameter("Index Cond: (t.a = 1)"));
    assert_false(has_parameter("Filter: (t.price = 'it''s $1'::text)"));
    assert_false(has_parameter("InitPlan 1 (returns $0,$1)\nFilter: (t.a = $1)"));
    assert_true(has_parameter("InitPlan 1 (returns $12)\nFilter: (t.a = $1)"));
    assert_false(has_parameter("Filter: (t.col$1 = 5)"));
}

static void a_long_plan_keeps_both_ends(void **state)
{
    (void)state;
    List lines = {0};
    for (int32_t i = 1; i <= 41; i++)
        list_add_owned(&lines, str_format("line %d", i));
    char *text = plan_text_shortened(&lines);
    assert_null(strstr(text, "left out"));
    list_add(&lines, "line 42");
    text = plan_text_shortened(&lines);
    assert_true(str_starts_with(text, "line 1\n"));
    assert_non_null(strstr(text, "line 32\n... 2 lines left out ...\nline 35\n"));
    assert_true(str_ends_with(text, "\nline 42"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_read_by_their_label),
        cmocka_unit_test(only_tables_that_were_scanned_count),
        cmocka_unit_test(quoted_names_stay_whole),
        cmocka_unit_test(a_parameter_is_told_from_what_looks_like_one),
        cmocka_unit_test(a_long_plan_keeps_both_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
