#include "support.h"

#include <string.h>

#define COPY "COPY t FROM STDIN;"

static void check(const char *script, const char *expected)
{
    assert_string_equal(trace(script, PROTOCOL_PREPARED), expected);
}

static void rows_follow_their_command_and_are_no_sql(void **state)
{
    (void)state;
    check(COPY "\n1\tit's;\n\\N\t-- (\n\n\\.\nb;", COPY "<1\tit's;\n\\N\t-- (\n\n>|b;");
    check("copy t (a) from stdin (format csv); -- none\n\\.",
          "copy t (a) from stdin (format csv);<>");
    check("a \\; COPY t FROM STDIN \\; b;\n1\n\\.", "a ; COPY t FROM STDIN ; b;<1\n>");
    check("COPY t FROM 'stdin';\nb;", "COPY t FROM 'stdin';|b;");
    check("COPY (SELECT 1 FROM stdin) TO 'f';\nb;", "COPY (SELECT 1 FROM stdin) TO 'f';|b;");
    check("SELECT copy FROM stdin;\nb;", "SELECT copy FROM stdin;|b;");
}

static void variables_are_pasted_under_every_protocol(void **state)
{
    (void)state;
    const char *script = "\\set a 7\n" COPY "\n:a\tx:a\t\\:a\t::a\t12:30\t{\"k\":true}\n\\.";
    for (Protocol protocol = PROTOCOL_SIMPLE; protocol <= PROTOCOL_PREPARED; protocol++) {
        assert_string_equal(trace(script, protocol),
                            COPY "<7\tx7\t\\:a\t::a\t12:30\t{\"k\":true}\n>");
        assert_string_equal(warnings(script, protocol), "");
    }
    assert_string_equal(warnings(COPY "\n1,:b\n\\.", PROTOCOL_PREPARED),
                        "s.sql:2:3: nothing sets :b, so it is sent as written");
}

static void rows_repeat(void **state)
{
    (void)state;
    check(COPY "\n\\rows 1 + 2\n\\set a :row * 10\n\\set b :a + 1\n:row,:a,:b\n\\.",
          COPY "<0,0,1\n1,10,11\n2,20,21\n>");
    check(COPY "\n\\rows 2\na\nb\n\\.", COPY "<a\nb\na\nb\n>");
    check(COPY "\n\\rows 0\na\n\\.", COPY "<>");
}

/* Compiles the script, and checks what each of its first passes does. */
static void check_passes(const char *script, const char *const *expected)
{
    const Program *program = compile(script, PROTOCOL_SIMPLE);
    ScriptState *client = first_client(program);
    for (; *expected != NULL; expected++) {
        script_state_begin(client, 0);
        assert_string_equal(steps(program, client), *expected);
    }
    script_state_free(client);
}

static void kept_rows_are_what_would_be_made_again(void **state)
{
    (void)state;
    check_passes(COPY "\n\\rows 2\n\\set scale :scale + 1\n:scale\n\\.",
                 (const char *[]){COPY "<2\n3\n>", COPY "<4\n5\n>", NULL});
    check_passes("\\set scale :scale + 1\n" COPY "\n\\rows :scale\nx\n\\.",
                 (const char *[]){COPY "<x\nx\n>", COPY "<x\nx\nx\n>", NULL});
    check_passes("\\set a 0\n\\set row 0\n" COPY "\n\\rows 2\n\\set a :row + 5\n:a\n\\.\n:row :a;",
                 (const char *[]){COPY "<5\n6\n>|1 6;", COPY "<5\n6\n>|1 6;", NULL});
    /* These two doubles have one text. */
    check_passes("\\set scale :scale + 1\n\\set a 1 + :scale * pow(2, -52)\n" COPY
                 "\n\\rows 1\n\\set b int((:a - 1) * pow(2, 52))\n:b\n\\.",
                 (const char *[]){COPY "<2\n>", COPY "<3\n>", NULL});
}

static void random_rows_are_drawn_afresh_but_not_for_a_retry(void **state)
{
    (void)state;
    const Program *program =
        compile(COPY "\n\\rows 2\n\\set a random(1, 1000000)\n:a\n\\.", PROTOCOL_SIMPLE);
    ScriptState *client = first_client(program);
    const char *first = str_copy(steps(program, client));
    script_state_retry(client);
    assert_string_equal(steps(program, client), first);
    script_state_begin(client, 0);
    assert_string_not_equal(steps(program, client), first);
    script_state_free(client);
}

static void mistakes_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {COPY "\n1\n\\.x\n", "!s.sql:1:18: the rows of this COPY have no end"},
        {COPY " b;\n\\.", "!s.sql:1:20: COPY FROM STDIN must end with a semicolon"},
        {"COPY t FROM STDIN\n1\n\\.", "must end with a semicolon"},
        {"COPY t FROM STDIN \\; " COPY "\n\\.", "only one COPY FROM STDIN"},
        {COPY "\n\\set a 1\n:a\n\\.", "!s.sql:2:1: this command is among the rows"},
        {COPY "\n1\n\\rows 2\n2\n\\.", "!s.sql:3:1: this command is among the rows"},
        {COPY "\n\\rows 2\n\\.", "\\rows has no row to repeat"},
        {COPY "\n\\rows 2\n\\set\n1\n\\.", "\\set needs a variable's name"},
        {COPY "\n\\rows -1\n1\n\\.", "!s.sql:1: \\rows cannot take -1"},
        {COPY "\n\\rows 2\n\\set a 1 / (1 - :row)\n:a\n\\.", "!s.sql:1: division by zero"},
        {"\\startpipeline\n" COPY "\n\\.\n\\endpipeline", "cannot be used in a pipeline"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *told = trace(cases[i][0], PROTOCOL_PREPARED);
        if (strstr(told, cases[i][1]) == NULL)
            fail_msg("%s gave %s", cases[i][0], told);
    }
    check(repeated(COPY "\n\\rows 1e15\n", "x", 1000, "\n\\."),
          "!s.sql:1: the rows come to over 64 MB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_follow_their_command_and_are_no_sql),
        cmocka_unit_test(variables_are_pasted_under_every_protocol),
        cmocka_unit_test(rows_repeat),
        cmocka_unit_test(kept_rows_are_what_would_be_made_again),
        cmocka_unit_test(random_rows_are_drawn_afresh_but_not_for_a_retry),
        cmocka_unit_test(mistakes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
