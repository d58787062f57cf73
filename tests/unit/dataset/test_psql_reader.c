#include "../common/sandbox.h"

#include <string.h>

#include "base/mem.h"
#include "dataset/dump.h"
#include "dataset/psql_reader.h"

/* `wanted` has each piece in brackets, after S, C or D for its kind. */
static void assert_pieces(const char *content, const char *wanted)
{
    char *copy = str_copy(content);
    PsqlReader reader = {.lines.file = fmemopen(copy, strlen(copy), "r")};
    Text got = {0};
    while (psql_reader_next(&reader))
        text_addf(&got, "%c[%s]", "SCD"[reader.kind], text_string(&reader.piece));
    assert_string_equal(text_string(&got), wanted);
    Error err;
    assert_true(psql_reader_close(&reader, "content", &err));
}

static void a_backslash_is_a_command_only_outside_quotes_and_comments(void **state)
{
    (void)state;
    assert_pieces("A\nB; -- \\x\n\\i f\nC \\gexec", "S[A\nB; -- \\x\n]C[\\i f\n]S[C ]C[\\gexec]");
    assert_pieces("'a;\n\\x''\\';\n\\y", "S['a;\n\\x''\\';\n]C[\\y]");
    assert_pieces("E'\\';\n\\x';\n\\y", "S[E'\\';\n\\x';\n]C[\\y]");
    assert_pieces("$a$ $$;\n\\x $a$ b$c$ $1;\n\\y", "S[$a$ $$;\n\\x $a$ b$c$ $1;\n]C[\\y]");
    assert_pieces("/* /* */\n\\x */\n\"\\\"\\;;\n\\y",
                  "S[/* /* */\n\\x */\n]S[\"\\\"\\;;\n]C[\\y]");
}

static void a_line_may_have_several_commands(void **state)
{
    (void)state;
    assert_pieces("\\echo 'a\\'\\b' \"\\\" `\\` \\! x \\y\n",
                  "C[\\echo 'a\\'\\b' \"\\\" `\\` ]C[\\! x \\y\n]");
    assert_pieces("\\set a 1 \\\\ A \\g (x=y) | b \\c\n",
                  "C[\\set a 1 ]C[\\\\]S[ A ]C[\\g (x=y) | b \\c\n]");
}

static void a_dump_connects_only_to_a_database(void **state)
{
    (void)state;
    static const char *const allowed[] = {
        "\\connect shop\n", "\\c \"Shop\"\n", "\\encoding SQL_ASCII\n", "\\gexec\n",
        "\\connect -reuse-previous=on \"dbname='a b\\'c=\"\"'\"\n"};
    static const char *const refused[] = {
        "\\connect shop me elsewhere\n",
        "\\c 'host=elsewhere'\n",
        "\\c postgresql://elsewhere\n",
        "\\c :where\n",
        "\\connect -reuse-previous=on \"dbname='a' host='elsewhere'\"\n",
        "\\connect -reuse-previous=on \"dbname='a\" me elsewhere \"'\"\n",
        "\\! true\n",
        "\\set a `true`\n",
        "\\o file\n",
        "\\g | cat\n",
        "\\copy t to file\n",
        "\\setenv PGHOST elsewhere\n"};
    for (size_t i = 0; i < COUNT_OF(allowed); i++)
        assert_true(dump_allows_command(allowed[i]));
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(dump_allows_command(refused[i]));
}

static void rows_run_from_copy_to_their_end_mark(void **state)
{
    (void)state;
    assert_pieces("copy t\nfrom STDIN;\n'\n\\N\n\\.\n\\y",
                  "S[copy t\nfrom STDIN;\n]D['\n]D[\\N\n]D[\\.\n]C[\\y]");
    assert_pieces("\\copy t from stdin\n1\n", "C[\\copy t from stdin\n]D[1\n]");
    assert_pieces("-- COPY t FROM stdin\n'copy from stdin';\n1;",
                  "S[-- COPY t FROM stdin\n]S['copy from stdin';\n]S[1;]");
}

static void a_dump_names_its_roles(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"ALTER TABLE s.t OWNER TO \"A \"\"b\";\n", "A \"b"},
        {"GRANT SELECT(role) ON TABLE s.t TO a WITH GRANT OPTION GRANTED BY b;\n", "a b"},
        {"REVOKE ALL ON SCHEMA public FROM PUBLIC;\n", ""},
        {"GRANT ALL ON SCHEMA s TO pg_monitor;\n", ""},
        {"ALTER DEFAULT PRIVILEGES FOR ROLE a IN SCHEMA s GRANT ALL ON TABLES  TO b;\n", "a b"},
        {"CREATE POLICY p ON s.t FOR SELECT TO a, b USING ((x SIMILAR TO y));\n", "a b"},
        {"SET SESSION AUTHORIZATION 'it''s';\n", "it's"},
        {"SET SESSION AUTHORIZATION DEFAULT;\n", ""},
        {"CREATE USER MAPPING FOR a SERVER s;\n", "a"},
        {"ALTER ROLE a IN DATABASE d SET work_mem TO '1MB';\n", "a"},
        {"ALTER TABLE t ALTER x SET DEFAULT 'OWNER TO a';\n", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        DumpNeeds needs = {0};
        dump_note_needs(cases[i][0], &needs);
        char *roles = list_join(&needs.roles, " ");
        assert_string_equal(roles, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_backslash_is_a_command_only_outside_quotes_and_comments),
        cmocka_unit_test(a_line_may_have_several_commands),
        cmocka_unit_test(a_dump_connects_only_to_a_database),
        cmocka_unit_test(rows_run_from_copy_to_their_end_mark),
        cmocka_unit_test(a_dump_names_its_roles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
