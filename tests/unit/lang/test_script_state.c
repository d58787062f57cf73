#include "support.h"

static void check(const char *script, const char *expected)
{
    assert_string_equal(trace(script, PROTOCOL_EXTENDED), expected);
}

static void one_branch_runs_and_variables_outlive_a_pass(void **state)
{
    (void)state;
    Program *program = compile("\\if :scale = 1\na;\n\\elif :scale < 4\n"
                               "\\if :scale = 2\nb;\n\\endif\nc;\n"
                               "\\else\nd;\n\\endif\n\\set scale :scale + 1\nz",
                               PROTOCOL_SIMPLE);
    ScriptState *client = first_client(program);
    static const char *const passes[] = {"a;|z", "b;|c;|z", "c;|z", "d;|z"};
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        script_state_begin(client, 0);
        assert_string_equal(steps(program, client), passes[i]);
    }
    assert_string_equal(steps(program, client), "");
    script_state_free(client);
    check("\\if 1\na;\n\\elif 1/0\n\\endif", "a;");
    check("\\if 0\na;\n\\elif 1/0\n\\endif", "!s.sql:3: division by zero");
}

static void sleeps_take_units_and_variables(void **state)
{
    (void)state;
    check("\\sleep 2\n\\sleep 3 MS\n\\sleep 4us\n\\sleep -1",
          "sleep 2000000000|sleep 3000000|sleep 4000|sleep 0");
    check("\\set t 2.9\n\\sleep :t us", "sleep 2000");
    check("\\set t true\n\\sleep :t", "!s.sql:2: cannot sleep for :t, which is \"true\"");
    check("\\sleep :t", "!s.sql:1: variable :t is not set");
}

static void pipelines_that_depend_on_a_branch_are_checked_as_they_run(void **state)
{
    (void)state;
    check("\\startpipeline\na;\n\\syncpipeline\nb;\n\\endpipeline", "start|a;|sync|b;|end");
    check("\\if 1\n\\startpipeline\n\\endif\na;\n\\if 1\n\\endpipeline\n\\endif", "start|a;|end");
    check("\\if 0\n\\startpipeline\n\\endif\n\\endpipeline",
          "!s.sql:4: \\endpipeline has no \\startpipeline before it");
    check("\\if 1\n\\startpipeline\n\\endif",
          "start!s.sql:3: the script ends inside a pipeline, with no \\endpipeline");
    assert_string_equal(
        trace("\\if 0\n\\startpipeline\n\\endpipeline\n\\endif\na", PROTOCOL_SIMPLE), "a");
}

static void stored_columns_keep_their_text(void **state)
{
    (void)state;
    Program *program = compile("a \\gset p_\n\\set y :p_x + 1\n:p_x :y ':p_n'", PROTOCOL_SIMPLE);
    ScriptState *client = first_client(program);
    Error err;
    assert_true(script_state_store(client, 0, "x", "007", &err));
    assert_true(script_state_store(client, 0, "n", NULL, &err));
    assert_true(script_state_store(client, 0, "unread", "1", &err));
    assert_string_equal(steps(program, client), "a |007 8 ''");

    assert_true(script_state_store(client, 0, "x", "abc", &err));
    script_state_begin(client, 0);
    assert_true(str_starts_with(steps(program, client), "a !s.sql:2: variable :p_x holds \"abc\""));
    assert_false(script_state_store(client, 0, "?column?", "1", &err));
    assert_string_equal(err.message, "s.sql:1: \"p_?column?\" cannot name a variable");
    script_state_free(client);
}

static void an_override_lasts_one_pass(void **state)
{
    (void)state;
    Program *program = compile("\\set k 1\n\\set j :k * 2\n:k :j :scale", PROTOCOL_SIMPLE);
    assert_int_equal(program_assigned_variable(program, "scale"), -1);
    assert_int_equal(program_assigned_variable(program, "none"), -1);
    ScriptState *client = first_client(program);
    script_state_begin(client, 0);
    script_state_override(client, program_assigned_variable(program, "k"), 21);
    assert_string_equal(steps(program, client), "21 42 1");
    script_state_begin(client, 0);
    assert_string_equal(steps(program, client), "1 2 1");
    script_state_free(client);
}

static void defines_replace_the_presets(void **state)
{
    (void)state;
    Pairs defines = {0};
    pairs_set(&defines, "scale", "010");
    const ScriptSource script = {"s.sql", "\\set n :scale\n:scale :n :client_id :random_seed", 1};
    const ProgramOptions options = {.defines = &defines};
    Error err;
    Program *program = program_new(&script, 1, &options, &err);
    ScriptSeed seeds[3];
    script_state_seeds(9, 3, seeds);
    ScriptState *client = script_state_new(program, &seeds[2]);
    assert_string_equal(steps(program, client), "010 10 2 9");
    script_state_free(client);

    pairs_set(&defines, "a-b", "1");
    assert_null(program_new(&script, 1, &options, &err));
    assert_string_equal(err.message, "cannot define a variable named \"a-b\"");
}

static void shell_commands_compile_only_for_pgbench(void **state)
{
    (void)state;
    const ScriptSource script = {"s.sql", "\\setshell x echo 1\na :x;", 1};
    check(script.text, "!s.sql:1:1: \\setshell is not supported by the libpq driver");
    Error err;
    Program *program = program_new(&script, 1, &(ProgramOptions){.for_pgbench = true}, &err);
    assert_int_equal(program_warnings(program)->count, 0);
    ScriptState *client = first_client(program);
    Step step;
    assert_false(script_state_step(client, &step, &err));
    assert_string_equal(err.hint, "Run this script with `--driver pgbench`.");
    script_state_free(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_branch_runs_and_variables_outlive_a_pass),
        cmocka_unit_test(sleeps_take_units_and_variables),
        cmocka_unit_test(pipelines_that_depend_on_a_branch_are_checked_as_they_run),
        cmocka_unit_test(stored_columns_keep_their_text),
        cmocka_unit_test(an_override_lasts_one_pass),
        cmocka_unit_test(defines_replace_the_presets),
        cmocka_unit_test(shell_commands_compile_only_for_pgbench),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
