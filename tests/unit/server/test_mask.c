#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/mem.h"
#include "server/mask.h"

#define CHECK_ALL(mask, cases)                                                                     \
    for (size_t i = 0; i < COUNT_OF(cases); i++)                                                   \
    assert_string_equal(mask((cases)[i][0]), (cases)[i][(cases)[i][1] != NULL])

static void test_sql(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"SELECT \"it's\", 5, '7 days', ':id', nextval('s') WHERE a = $1", NULL},
        {"SELECT 'a''b', E'c\\'d', $x$e$x$ -- f", "SELECT '***', E'***', $x$***$x$ -- ***"},
        {"SELECT 4111111111111111 /* a /* b */ c */", "SELECT *** /* *** */"},
        {"DO $a$ BEGIN RAISE 'x', $$y$$; END $a$", "DO $a$ BEGIN RAISE '***', $$***$$; END $a$"},
        {"SELECT 'cut sho", "SELECT '***"},
        {"SELECT 'it\\'s secret'", "SELECT '***'"},
    };
    CHECK_ALL(mask_sql, cases);
}

static void test_plans(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"Seq Scan on t  (cost=0.00..1.50 rows=1)\n  Filter: (d < '2024-01-01'::date)", NULL},
        {"  Foreign File: /data/x.csv\nPlanning", "  Foreign File: ***\nPlanning"},
        {"(a = 'x')\n... 9 lines left out ...\nend of a value')",
         "(a = '***')\n... 9 lines left out ...\n***"},
    };
    CHECK_ALL(mask_plan, cases);
}

static void test_messages(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"unrecognized node type: 42", NULL},
        {"permission denied for table payroll", NULL},
        {"function app.lookup_2(integer) does not exist", NULL},
        {"column \"Odd name\" of relation \"t1\" does not exist", NULL},
        {"invalid input value for enum mood: \"a\" or \"b\"",
         "invalid input value for enum ***: \"***\""},
        {"Failing row contains (1, a) = (b), c).", "Failing row contains (***)."},
        {"Key (a, b)=(1, 2) is not present in table \"t\".",
         "Key (a, b)=(***) is not present in table \"t\"."},
        {"Ann has 1200 in account ann@example.com", "*** has *** in account ***"},
        {"invalid number 4111 1111 1111 1111", "invalid number ***"},
    };
    CHECK_ALL(mask_message, cases);
}

static void test_logs(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"2024-01-01 10:00:00.123 UTC [12] LOG:  server process (PID 13) was terminated by signal "
         "6: Aborted\nTRAP: failed Assert(\"n > 0\"), File: \"partprune.c\", Line: 3\n",
         NULL},
        {"postgres: ann db [local] SELECT(ExecInit+0x1f)[0x55d]", "(ExecInit+0x1f)[0x55d]"},
        {"ann@shop STATEMENT:  SELECT 'a\n\tb', x", "*** STATEMENT:  SELECT '***', x"},
        {"\tAnn ERROR:  Smith\n", "\t*** ERROR:  ***\n"},
        {"a.sql:3: ERROR:  22P02: invalid value \"x\"\nLINE 1: ...ret', 'b'\n     ^\n"
         "CONTEXT:  COPY people, line 1, column age: \"x\"",
         "a.sql:3: ERROR:  22P02: invalid value \"***\"\nLINE 1: ***\n"
         "CONTEXT:  COPY people, line 1, column age: \"***\""},
    };
    CHECK_ALL(mask_log, cases);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sql),
        cmocka_unit_test(test_plans),
        cmocka_unit_test(test_messages),
        cmocka_unit_test(test_logs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
