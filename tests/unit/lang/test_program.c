#include "support.h"

#include <string.h>

static void check(const char *script, const char *expected)
{
    assert_string_equal(trace(script, PROTOCOL_PREPARED), expected);
}

/* Takes the script over. */
static void check_holds(char *script, const char *part)
{
    assert_non_null(strstr(trace(script, PROTOCOL_PREPARED), part));
}

static void branches_must_balance(void **state)
{
    (void)state;
    check("a;\n \\if 1\n\\if 1\n\\endif", "!s.sql:2:2: this \\if has no \\endif");
    check("\\endif", "!s.sql:1:1: \\endif has no \\if before it");
    check("\\if 1\n\\else\n\\elif 1\n\\endif", "!s.sql:3:1: \\elif comes after \\else");
}

static void pipelines_that_cannot_work_are_refused(void **state)
{
    (void)state;
    assert_string_equal(trace("\\startpipeline\n\\endpipeline", PROTOCOL_SIMPLE),
                        "!s.sql:1:1: a pipeline needs the extended or the prepared protocol");
    check("a;\n\\startpipeline\nb;",
          "!s.sql:2:1: the script ends inside a pipeline, with no \\endpipeline");
    check("\\if 1\n\\startpipeline\n\\else\n\\startpipeline\n\\endif\n\\startpipeline",
          "!s.sql:6:1: \\startpipeline is already inside a pipeline");
    check("\\syncpipeline", "!s.sql:1:1: \\syncpipeline has no \\startpipeline before it");
    check_holds(str_copy("\\startpipeline\na \\gset\n\\endpipeline"), "!s.sql:2:3: \\gset and");
}

static void bad_commands_are_refused(void **state)
{
    (void)state;
    check("-- nothing\n", "!s.sql:1:1: the script is empty");
    check("a \\gexec", "!s.sql:1:3: unknown command \\gexec");
    check("a \\gset\n\\gset", "!s.sql:2:1: \\gset must come straight after an SQL command");
    check("a \\gset p q", "!s.sql:1:11: unexpected \"q\" after \\gset");
    check("\\set 1a 1", "!s.sql:1:6: \"1a\" cannot name a variable");
    check("\\set", "!s.sql:1:5: \\set needs a variable's name");
    check("\\sleep", "!s.sql:1:7: \\sleep needs a time");
    check("\\sleep 1 h", "!s.sql:1:10: \"h\" is no unit of time");
    check("\\sleep 9999999999", "!s.sql:1:8: cannot sleep for \"9999999999\"");
}

static void an_error_shows_the_place_and_the_cure(void **state)
{
    (void)state;
    Error err;
    assert_null(try_compile("a;\n\t\\setrandom x 1 2\nb;", PROTOCOL_SIMPLE, &err));
    assert_string_equal(err.message, "s.sql:2:2: pgbench no longer has \\setrandom");
    assert_string_equal(err.detail, "\t\\setrandom x 1 2\n\t^");
    assert_non_null(strstr(err.hint, "\\set NAME random(LOW, HIGH)"));
}

static void limits_are_exact(void **state)
{
    (void)state;
    check_holds(repeated("", ":scale,", 255, ""), "$255,[1]");
    check_holds(repeated("", ":scale,", 256, ""), "at most 255 parameters");
    check_holds(repeated("\\set x 1", "+1", 499, "\n:x"), "$1[500]");
    check_holds(repeated("\\set x 1", "+1", 500, "\n:x"), "more than 500 levels deep");
    check_holds(repeated("\\set x ", "(", 900000, ""), "more than 500 levels deep");
    check_holds(repeated("\\set x ", "-", 900000, ""), "more than 500 levels deep");
    check_holds(repeated("", "\\if 1\n", 1001, ""), "s.sql:1001:1: \\if is nested more than 1000");
    check_holds(repeated("", " ", PROGRAM_MAX_SCRIPT_BYTES - 3, "end"), "end");
    check_holds(repeated("", " ", PROGRAM_MAX_SCRIPT_BYTES, "a"), "over the limit");
}

static void the_largest_scripts_compile_with_few_warnings(void **state)
{
    (void)state;
    Text script = {0};
    for (int32_t i = 0; i < 100000; i++)
        text_addf(&script, ":v%d;", i);
    Program *program = compile(text_string(&script), PROTOCOL_PREPARED);
    assert_int_equal(program_statement_count(program), 100000);
    assert_int_equal(program_warnings(program)->count, 50);
    check_holds(repeated("\\if 0\n", "\\elif 0\n", 100000, "\\else\nlast\n\\endif"), "last");
    check_holds(repeated("\\set x case", " when 0 then 1", 70000, " else 7 end\n:x"), "$1[7]");
}

static void scripts_are_chosen_by_weight(void **state)
{
    (void)state;
    ScriptSource scripts[] = {{"a", "a", 3}, {"b", "b", 0}, {"c", "c", 1}};
    const ProgramOptions options = {0};
    Error err;
    Program *program = program_new(scripts, 3, &options, &err);
    assert_int_equal(program_statement(program, 2)->script, 2);
    Rng rng = rng_seeded(1);
    int32_t counts[3] = {0};
    for (int32_t i = 0; i < 4000; i++)
        counts[program_choose_script(program, &rng)]++;
    assert_in_range(counts[0], 2850, 3150);
    assert_int_equal(counts[1], 0);

    assert_null(program_new(&scripts[1], 1, &options, &err));
    assert_string_equal(err.message, "b:1:1: every script has a weight of 0");
    scripts[0].weight = -1;
    assert_null(program_new(scripts, 3, &options, &err));
    assert_non_null(strstr(err.message, "not -1"));
}

static void protocols_have_names(void **state)
{
    (void)state;
    Protocol protocol = PROTOCOL_SIMPLE;
    assert_true(protocol_parse("prepared", &protocol));
    assert_int_equal(protocol, PROTOCOL_PREPARED);
    assert_false(protocol_parse("prep", &protocol));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branches_must_balance),
        cmocka_unit_test(pipelines_that_cannot_work_are_refused),
        cmocka_unit_test(bad_commands_are_refused),
        cmocka_unit_test(an_error_shows_the_place_and_the_cure),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(the_largest_scripts_compile_with_few_warnings),
        cmocka_unit_test(scripts_are_chosen_by_weight),
        cmocka_unit_test(protocols_have_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
