#include "../common/sandbox.h"

#include "base/mem.h"
#include "dataset/schema.h"

static Error err;

static Pairs some_variables(void)
{
    Pairs variables = {0};
    pairs_set(&variables, "parts", "8");
    pairs_set(&variables, "int", "WRONG");
    pairs_set(&variables, "name", "it's");
    pairs_set(&variables, "split", "true");
    return variables;
}

static bool load(Schema *schema, const char *content)
{
    Pairs variables = some_variables();
    sandbox_write("s/main.sql", content);
    return schema_load(schema, "s/main.sql", &variables, &err);
}

static void assert_reads_as(const char *content, size_t count, const char *expected)
{
    Schema schema;
    assert_true(load(&schema, content));
    char *text = schema_as_psql(&schema);
    assert_string_equal(text, expected);
    assert_int_equal(schema.count, count);
}

static void variables_are_replaced_outside_quotes(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {":parts - 1", "8 - 1"},
        {":'name'", "'it''s'"},
        {":parts::int", "8::int"},
        {":partsx :unknown :", ":partsx :unknown :"},
        {"':parts' \":parts\" :parts", "':parts' \":parts\" 8"},
        {"$$ :parts $$ $a$ $$ :parts $a$ :parts", "$$ :parts $$ $a$ $$ :parts $a$ 8"},
        {"/* it's :parts */ :parts -- :parts", "/* it's :parts */ 8 -- :parts"},
        {"E'\\' :parts' a$$ :parts", "E'\\' :parts' a$$ 8"},
        {"$1 + :parts + $1", "$1 + 8 + $1"},
    };
    Pairs variables = some_variables();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *sql = schema_substitute(cases[i][0], &variables);
        assert_string_equal(sql, cases[i][1]);
    }
}

static void a_statement_ends_with_its_line(void **state)
{
    (void)state;
    assert_reads_as("-- it's one;\nA\n B; -- two\nC :parts \\gexec\nD\n\\gexec\nE", 4,
                    "A\n B;\nC 8 \\gexec\nD \\gexec\nE;\n");
    assert_reads_as("DO $$ a;\nb; $$;\nA '--;\n';\n", 2, "DO $$ a;\nb; $$;\nA '--;\n';\n");
    assert_reads_as("\xEF\xBB\xBF"
                    "A;\r\nB;\r\n",
                    2, "A;\nB;\n");
}

static void a_block_comment_hides_what_it_holds(void **state)
{
    (void)state;
    assert_reads_as("/* it's -- */ A :parts;\nB;\n", 2, "/* it's -- */ A 8;\nB;\n");
    assert_reads_as("A /* one;\n/* two; */\n\n*/ B;\n", 1, "A /* one;\n/* two; */\n\n*/ B;\n");
    assert_reads_as("A; /* one */\nB \\gexec /* two\n*/\n/* three; */\n", 2, "A;\nB \\gexec\n");
    assert_reads_as("/*\n\\ir absent.sql\n--# key: x\n*/ A;\n", 1,
                    "/*\n\\ir absent.sql\n--# key: x\n*/ A;\n");
    assert_reads_as("\\if off\n/*\n\\else\n*/ A;\n\\endif\nB;\n", 1, "B;\n");
}

static void a_string_hides_what_it_holds(void **state)
{
    (void)state;
    assert_reads_as("A E'\\';\n\\endif \n';\nB;\n", 2, "A E'\\';\n\\endif \n';\nB;\n");
}

static void only_the_chosen_branches_are_read(void **state)
{
    (void)state;
    assert_reads_as("\\if :split\nA;\n\\if off\nB;\n\\else\nC;\n\\endif\n"
                    "\\else\n\\if on\nD;\n\\endif\n\\ir absent.sql\n\\endif\nE;\n",
                    3, "A;\nC;\nE;\n");
}

static void an_include_starts_from_its_own_file(void **state)
{
    (void)state;
    Schema schema;
    sandbox_write("s/common/one.sql", "\\ir two.sql\n");
    sandbox_write("s/common/two.sql", "--# keys: SELECT :parts\nB;\n");
    assert_true(load(&schema, "A;\n\\ir common/one.sql\nC;\n"));
    assert_int_equal(schema.count, 3);
    assert_string_equal(schema.statements[1].sql, "B");
    assert_string_equal(schema.keys_query, "SELECT 8");
}

static void mistakes_give_their_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"A;\n\\set x 1\n", "s/main.sql:2: \"\\set x 1\" is not supported"},
        {"\\if :parts\n", "s/main.sql:1: \\if needs true or false, not \"8\""},
        {"A;\n\n\\else\n", "s/main.sql:3: \\else without \\if"},
        {"\\if on\nA;\n", "\\if without \\endif"},
        {"--# key: x\nA;\n", "s/main.sql:1: a schema's only directive"},
        {"--# bounds: any\nA;\n", "s/main.sql:1: \"bounds\" can only be \"disjoint\""},
        {"\\ir main.sql\n", "nested more than 16 deep"},
        {"\\ir absent.sql\n", "absent.sql"},
        {"A;\n/* one\nB;\n", "s/main.sql:2: a quote or a comment is never closed"},
        {"/* nothing; */\n", "has no SQL"},
        {"-- nothing\n;\n", "has no SQL"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Schema schema;
        assert_false(load(&schema, cases[i][0]));
        sandbox_assert_has(err.message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables_are_replaced_outside_quotes),
        SANDBOX_TEST(a_statement_ends_with_its_line),
        SANDBOX_TEST(a_block_comment_hides_what_it_holds),
        SANDBOX_TEST(a_string_hides_what_it_holds),
        SANDBOX_TEST(only_the_chosen_branches_are_read),
        SANDBOX_TEST(an_include_starts_from_its_own_file),
        SANDBOX_TEST(mistakes_give_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
