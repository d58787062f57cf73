#include "support.h"

#include <string.h>

static void check(const char *script, const char *expected)
{
    assert_string_equal(trace(script, PROTOCOL_SIMPLE), expected);
}

static void commands_end_where_pgbench_ends_them(void **state)
{
    (void)state;
    check("-- a\n\n a\n b; -- c\n/* d */ e -- f", "a\n b;|/* d */ e -- f");
    check("a\n\\set x 1\nb", "a\n|b");
    check("a \\; b \\: c;d", "a ; b : c;|d");
    check("a;\r\n\\SET x 1 \\\r\n + 1\r\n:x;\r\n", "a;|2;");
    check("begin; a; end;", "begin;|a;|end;");
}

static void quotes_comments_and_bodies_hide_a_semicolon(void **state)
{
    (void)state;
    static const char *const whole[] = {
        "';''\\';",
        "E'\\';';",
        "E'a'\n'\\';';",
        "\";\";",
        "$a$ $$; $a$;",
        "(a; (b); c);",
        "/* /* ; */ ; */ a;",
        "a -- ;\n;",
        "a$$;",
        "create or replace function f() begin atomic a; case b end; end;",
    };
    for (size_t i = 0; i < COUNT_OF(whole); i++) {
        char *script = str_format("%s z", whole[i]);
        char *expected = str_format("%s|z", whole[i]);
        check(script, expected);
    }
}

static void unclosed_things_are_refused_where_they_open(void **state)
{
    (void)state;
    check("a;\n b 'c;", "!s.sql:2:4: this quote is never closed");
    check("$a$ b $$", "!s.sql:1:1: this quote is never closed");
    check("E'\\", "!s.sql:1:1: this quote is never closed");
    check("a /* /* */", "!s.sql:1:3: this comment is never closed");
    check("a (b (c);", "!s.sql:1:3: this parenthesis is never closed");
}

static void variables_are_found_blindly(void **state)
{
    (void)state;
    const char *script = "\\set x 7\n:x ':x' t_:x :x::x :::x :1 :y";
    check(script, "7 '7' t_7 7::x :::x :1 :y");
    assert_string_equal(trace(script, PROTOCOL_PREPARED),
                        "$1 '$2' t_$3 $4::x :::x :1 $5[7][7][7][7][unbound]");
}

static void statements_describe_themselves(void **state)
{
    (void)state;
    Program *program = compile("a;\n/* b */\n c :scale \\aset\n", PROTOCOL_EXTENDED);
    assert_int_equal(program_statement_count(program), 2);
    const Statement *statement = program_statement(program, 1);
    assert_string_equal(statement->source, "c :scale ");
    assert_string_equal(statement->sql, "/* b */\n c $1 ");
    assert_string_equal(statement->file, "s.sql");
    assert_int_equal(statement->line, 3);
    assert_int_equal(statement->store, STORE_ASET);
}

static void silent_mistakes_are_warned_of(void **state)
{
    (void)state;
    assert_string_equal(warnings("a :x, :x, 'HH:MI';", PROTOCOL_SIMPLE),
                        "s.sql:1:3: nothing sets :x, so it is sent as written");
    assert_string_equal(warnings("a \\gset p_\n:p_a :b", PROTOCOL_PREPARED),
                        "s.sql:2:6: nothing sets :b, so it is sent as NULL");
    assert_true(str_starts_with(warnings("a ':scale'", PROTOCOL_PREPARED),
                                "s.sql:1:4: :scale is in quotes"));
    assert_true(str_starts_with(warnings("t_:scale", PROTOCOL_EXTENDED),
                                "s.sql:1:3: :scale is joined to the word before it"));
    assert_true(str_starts_with(warnings("a -- :scale\n;", PROTOCOL_EXTENDED),
                                "s.sql:1:6: :scale is in a comment"));
    assert_true(str_starts_with(warnings("a;;", PROTOCOL_SIMPLE), "s.sql:1:3: this command is"));
    assert_string_equal(warnings("\\set x 1", PROTOCOL_SIMPLE),
                        "s.sql:1:1: the script has no SQL, so it measures no server");
}

static void a_parameter_with_no_value_is_refused(void **state)
{
    (void)state;
    Error err;
    assert_null(try_compile("a;\nb $1, $2, $1;", PROTOCOL_SIMPLE, &err));
    assert_string_equal(err.message, "s.sql:2:7: nothing gives $2 a value");
    assert_non_null(strstr(err.hint, "\\set p2 random("));
    assert_non_null(strstr(err.hint, "quote_literal(now() - interval '1 day') AS p2 \\gset"));
    assert_null(try_compile("a :scale, $2;", PROTOCOL_PREPARED, &err));
    assert_null(strstr(err.hint, "quote_literal"));
    assert_null(try_compile("PREPARE a AS b $1 \\; c $1;", PROTOCOL_SIMPLE, &err));
    assert_null(try_compile("a $99999999999999999999999;", PROTOCOL_EXTENDED, &err));
    assert_true(str_starts_with(warnings("a :scale, $1;", PROTOCOL_PREPARED),
                                "s.sql:1:11: $1 takes the value of :scale"));
    static const char *const fine[] = {
        "a '$1', E'$1', \"$1\", b$1 /* $1 */ -- $1\n;",
        "DO $$ $1 $$; DO $x$ $1 $x$;",
        "prepare a (int) AS SELECT $1;",
        "a \\; PREPARE b AS SELECT $1;",
        "CREATE OR REPLACE FUNCTION f(int) RETURNS int RETURN $1;",
        "CREATE PROCEDURE p(int) BEGIN ATOMIC SELECT 1; SELECT $1; END;",
        "EXPLAIN (GENERIC_PLAN) SELECT $1;"};
    for (size_t i = 0; i < COUNT_OF(fine); i++)
        assert_string_equal(warnings(fine[i], PROTOCOL_SIMPLE), "");
}

static void header_comments_are_only_comments(void **state)
{
    (void)state;
    const char *script = "--# title: it's :x\n--# note:y (\n\na :scale;\n-- :z\n";
    assert_string_equal(warnings(script, PROTOCOL_PREPARED), "");
    assert_string_equal(trace(script, PROTOCOL_PREPARED), "a $1;[1]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_end_where_pgbench_ends_them),
        cmocka_unit_test(quotes_comments_and_bodies_hide_a_semicolon),
        cmocka_unit_test(unclosed_things_are_refused_where_they_open),
        cmocka_unit_test(variables_are_found_blindly),
        cmocka_unit_test(statements_describe_themselves),
        cmocka_unit_test(silent_mistakes_are_warned_of),
        cmocka_unit_test(a_parameter_with_no_value_is_refused),
        cmocka_unit_test(header_comments_are_only_comments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
