#include "../common/sandbox.h"

#include <string.h>

#include "base/mem.h"
#include "base/rng.h"
#include "lang/sql_scanner.h"

/* A letter for each LexemeKind. */
static const char LETTERS[] = "0_-*sedqwn.";

/* Adds the kind's letter for each byte, or ( and ) for those of the marks. */
static void add_picture(SqlScanner *scanner, const char *text, Text *picture)
{
    for (Lexeme lexeme; (lexeme = sql_scan(scanner, text)).kind != LEXEME_END;
         text += lexeme.length) {
        assert_in_range(lexeme.length, 1, strlen(text));
        assert_true(lexeme.opening + lexeme.closing <= lexeme.length);
        for (size_t i = 0; i < lexeme.length; i++) {
            const char *inner = i < lexeme.length - lexeme.closing ? &LETTERS[lexeme.kind] : ")";
            text_add_bytes(picture, i < lexeme.opening ? "(" : inner, 1);
        }
    }
    assert_string_equal(text, "");
}

static char *picture_of(const char *text, bool by_line, bool *open)
{
    SqlScanner scanner = {0};
    Text picture = {0};
    for (size_t length = 0; *text != '\0'; text += length) {
        length = strcspn(text, by_line ? "\n" : "");
        length += text[length] != '\0';
        add_picture(&scanner, str_copy_bytes(text, length), &picture);
    }
    *open = sql_scanner_is_open(&scanner);
    return text_take(&picture);
}

static void assert_picture(const char *text, const char *expected, bool left_open)
{
    for (int by_line = 0; by_line < 2; by_line++) {
        bool open;
        assert_string_equal(picture_of(text, by_line, &open), expected);
        assert_int_equal(open, left_open);
    }
}

static void quotes_and_comments_end_where_the_server_ends_them(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", ""},
        {"a1 + 2.5e3;", "ww_._n.nnn."},
        {"'it''s' ''", "(sssss)_()"},
        {"'\\' x", "(s)_w"},
        {"E'\\'' e'\\\\' e''''", "((ee)_((ee)_((ee)"},
        {"date'\\' x", "wwww(s)_w"},
        {"U&'a' x'1'", "w.(s)_w(s)"},
        {"\"a\"\"'\" b", "(qqqq)_w"},
        {"$$'$$ $a$ $$ $A$ $a$", "((d))_(((dddddddd)))"},
        {"$a$$b$a$", "(((dd)))"},
        {"$\xc3\xa9$;$\xc3\xa9$", "((((d))))"},
        {"a$$ $1$ $a", "www_.n._.w"},
        {"a-- ' /*\nb", "w((-----_w"},
        {"--a\r\nb --\rc", "((-__w_((_w"},
        {"/* /* ' */ -- */a", "((************))w"},
        {"/*/ */ /**/ */", "((**))_(())_.."},
        {"'--' '/*' \"$$\"", "(ss)_(ss)_(qq)"},
        {"'a\nb' /*\n/*\n*/\n*/ $x$\n$$\n$x$", "(sss)_((*******))_(((dddd)))"},
        {"E'\\\n'", "((ee)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_picture(cases[i][0], cases[i][1], false);
}

static void an_escape_string_continues_only_on_a_later_line(void **state)
{
    (void)state;
    assert_picture("E'a'\n'\\''", "((e)_(ee)", false);
    assert_picture("E'a' --\n\n 'b'\n'c'", "((e)_((___(e)_(e)", false);
    assert_picture("E'a' '\\'", "((e)_(s)", false);
    assert_picture("E'a',\n'\\'", "((e)._(s)", false);
    assert_picture("E'a'/**/\n'\\'", "((e)(())_(s)", false);
}

static void what_is_never_closed_takes_the_rest(void **state)
{
    (void)state;
    assert_picture("'", "(", true);
    assert_picture("'a''", "(sss", true);
    assert_picture("e'\\'", "((ee", true);
    assert_picture("e'\\", "((e", true);
    assert_picture("\"a\n", "(qq", true);
    assert_picture("$a$ $a", "(((ddd", true);
    assert_picture("/* /* */", "((******", true);
}

static char *random_text(Rng *rng)
{
    static const char *const parts[] = {"'",   "'", "\"", "\\", "e",  "E'", "$", "$$",
                                        "$a$", "a", "1",  "-",  "--", "/",  "*", "/*",
                                        "*/",  " ", "\n", "\n", "\r", ";",  ":", "\xc3\xa9"};
    Text text = {0};
    for (uint64_t count = rng_up_to(rng, 24); count > 0; count--)
        text_add(&text, parts[rng_up_to(rng, COUNT_OF(parts) - 1)]);
    return text_take(&text);
}

static void any_text_scans_the_same_by_line_as_whole(void **state)
{
    (void)state;
    Rng rng = rng_seeded(1);
    for (int i = 0; i < 20000; i++) {
        const char *text = random_text(&rng);
        bool open;
        const char *whole = picture_of(text, false, &open);
        assert_int_equal(strlen(whole), strlen(text));
        assert_picture(text, whole, open);
    }
}

static void assert_encloses(LexemeKind kind, const char *opening, const char *body,
                            const char *closing, const char *after)
{
    SqlScanner scanner = {0};
    const Lexeme lexeme =
        sql_scan(&scanner, str_format("%s%s%s;%s", opening, body, closing, after));
    assert_int_equal(lexeme.kind, kind);
    assert_int_equal(lexeme.opening, strlen(opening));
    assert_int_equal(lexeme.closing, strlen(closing));
    assert_int_equal(lexeme.length, strlen(opening) + strlen(body) + strlen(closing));
    assert_false(sql_scanner_is_open(&scanner));
}

static void any_text_once_quoted_is_one_lexeme(void **state)
{
    (void)state;
    Rng rng = rng_seeded(2);
    for (int i = 0; i < 5000; i++) {
        const char *text = random_text(&rng);
        const char *after = random_text(&rng);
        assert_encloses(LEXEME_STRING, "'", str_replaced(text, "'", "''"), "'", after);
        assert_encloses(LEXEME_QUOTED_NAME, "\"", str_replaced(text, "\"", "\"\""), "\"", after);
        assert_encloses(LEXEME_DOLLAR_STRING, "$ab$", text, "$ab$", after);
        const char *escaped =
            str_replaced(str_replaced(text, "\\", "\\\\"), "'", i % 2 ? "''" : "\\'");
        assert_encloses(LEXEME_ESCAPE_STRING, "E'", escaped, "'", after);
        const char *nested = str_format("%s ", str_replaced(text, "*", " /* * */ "));
        assert_encloses(LEXEME_BLOCK_COMMENT, "/*", nested, "*/", after);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quotes_and_comments_end_where_the_server_ends_them),
        cmocka_unit_test(an_escape_string_continues_only_on_a_later_line),
        cmocka_unit_test(what_is_never_closed_takes_the_rest),
        cmocka_unit_test(any_text_scans_the_same_by_line_as_whole),
        cmocka_unit_test(any_text_once_quoted_is_one_lexeme),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
