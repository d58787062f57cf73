#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "base/mem.h"
#include "base/rng.h"
#include "base/text.h"
#include "answers/transcript_compare.h"

/*
 * Rows are written as "1,2 3,4", and ~ is a null. Columns are named a, b, c..., and `types` has a
 * letter for each: i or t for any exact type, n for numeric, d for float8 and f for float4.
 */
static void fill(QueryResult *result, const char *sql, const char *types, const char *rows)
{
    for (size_t i = 0; types[i] != '\0'; i++)
        query_result_add_column(result, (char[]){(char)('a' + i), '\0'},
                                types[i] == 'n'   ? 1700
                                : types[i] == 'd' ? 701
                                : types[i] == 'f' ? 700
                                                  : 25);
    SqlTokens tokens = sql_tokens_new(sql);
    result->order = sql_row_order(tokens.all, &result->columns);
    List lines = {0};
    list_add_split(&lines, rows, " ");
    int64_t room = 1 << 20;
    for (size_t row = 0; row < lines.count; row++) {
        List fields = {0};
        const char *values[26] = {0};
        list_add_split(&fields, lines.items[row], ",");
        for (size_t i = 0; i < fields.count; i++)
            values[i] = str_equal(fields.items[i], "~") ? NULL : fields.items[i];
        query_result_add_row(result, values, &room);
    }
    result->has_rows = true;
    query_result_finish(result);
}

static Transcript selecting(const char *sql, const char *types, const char *rows)
{
    Transcript transcript = {.transactions = 1};
    list_add(&transcript.statements, sql);
    Execution *execution = MEM_PUSH(transcript.executions, transcript.execution_count);
    fill(MEM_PUSH(execution->results, execution->result_count), sql, types, rows);
    return transcript;
}

/* Leaves those rows in a table t (a, b, c). */
static Transcript writing(const char *sql, const char *rows, Definition definition)
{
    Transcript transcript = {.transactions = 1, .has_tables = true};
    list_add(&transcript.statements, sql);
    TableRows *table = MEM_PUSH(transcript.tables, transcript.table_count);
    table->name = str_copy("t");
    table->label = str_copy("t");
    fill(&table->rows, "", "iii", rows);
    if (definition.name != NULL)
        *MEM_PUSH(transcript.definitions, transcript.definition_count) =
            (Definition){definition.kind, str_copy(definition.name), str_copy(definition.column),
                         str_copy(definition.text)};
    return transcript;
}

/* Frees them all. The text is valid until the next call. */
static const char *verdict(Transcript baseline, Transcript *again, Transcript other)
{
    static char text[1000];
    Facts facts = {0};
    if (transcripts_differ(&baseline, again, &other, "", &facts))
        snprintf(text, sizeof text, "%s | %s", facts_get(&facts, "answers", "", "baseline"),
                 facts_get(&facts, "answers", "", "answer"));
    else
        snprintf(text, sizeof text, "same");
    return text;
}

static const char *compare(const char *sql, const char *types, const char *a, const char *b)
{
    return verdict(selecting(sql, types, a), NULL, selecting(sql, types, b));
}

#define SAME(...) assert_string_equal(compare(__VA_ARGS__), "same")
#define DIFFER(...) assert_string_not_equal(compare(__VA_ARGS__), "same")

static void shows_what_differs(void **state)
{
    (void)state;
    assert_string_equal(compare("TABLE t", "i", "0", ""), "1 row: (0) | no rows");
    assert_string_equal(compare("TABLE t", "t", "~", "NULL"), "1 row: (NULL) | 1 row: (NULL)");
    assert_string_equal(compare("TABLE t", "i", "1 2 3 4", "5 3 2 1"),
                        "4 rows, with (4) | 4 rows, with (5)");
    assert_string_equal(compare("TABLE t ORDER BY a", "i", "1 2 3 4", "1 3 2 4"),
                        "4 rows, of which row 2 is (2) | 4 rows, of which row 2 is (3)");
    assert_string_equal(
        verdict(selecting("TABLE t", "i", ""), NULL, selecting("TABLE t", "ii", "")),
        "no rows in 1 column | no rows in 2 columns");
    DIFFER("TABLE t", "ii", "1,5 2,6", "1,6 2,5");
    DIFFER("TABLE t", "i", "1 1 2", "1 2 2");
}

static void order_counts_as_far_as_order_by_says(void **state)
{
    (void)state;
    static const char *const sorted[] = {
        "SELECT a, b FROM t ORDER BY a",
        "SELECT * FROM t order by 1 DESC NULLS LAST, z",
        "SELECT x + 1, b FROM t ORDER BY x + 1",
        "SELECT t.* FROM t ORDER BY t.a FOR UPDATE",
        "WITH w AS (SELECT 1) SELECT x AS a, b FROM w ORDER BY \"a\" OFFSET 0",
    };
    for (size_t i = 0; i < COUNT_OF(sorted); i++) {
        SAME(sorted[i], "ii", "1,7 1,8 2,9", "1,8 1,7 2,9");
        DIFFER(sorted[i], "ii", "1,7 1,8 2,9", "2,9 1,7 1,8");
    }
    static const char *const unsorted[] = {
        "SELECT a, b FROM t -- ORDER BY a",
        "SELECT a, b FROM t /* /* */ ORDER BY a */",
        "SELECT a, b FROM t WHERE c = E'\\' ORDER BY a' OR c = $x$ ORDER BY a $x$",
        "SELECT a, b FROM (SELECT * FROM t ORDER BY a) s",
        "SELECT a, b FROM t ORDER BY z, a",
        "SELECT u.a, b FROM t, u ORDER BY t.a",
    };
    for (size_t i = 0; i < COUNT_OF(unsorted); i++) {
        SAME(unsorted[i], "ii", "1,7 2,9", "2,9 1,7");
        DIFFER(unsorted[i], "ii", "1,7 2,9", "2,9 1,8");
    }
}

static void limit_may_choose_among_ties(void **state)
{
    (void)state;
    SAME("SELECT a FROM t LIMIT 2", "i", "1 2", "3 4");
    DIFFER("SELECT a FROM t LIMIT 2", "i", "1 2", "1");
    DIFFER("SELECT a FROM t LIMIT 3", "i", "1 2", "3 4");
    const char *top = "SELECT a, b FROM t ORDER BY a LIMIT :n";
    SAME(top, "ii", "1,1 2,2 2,3", "1,1 2,4 2,5");
    DIFFER(top, "ii", "1,1 2,2 2,3", "1,9 2,2 2,3");
    DIFFER(top, "ii", "1,1 2,2 2,3", "1,1 2,2 3,3");
    SAME("SELECT a, b FROM t ORDER BY a OFFSET 5", "ii", "1,1 2,2", "1,9 2,2");
    DIFFER("SELECT a, b FROM t ORDER BY a OFFSET 5", "ii", "1,1 2,2", "1,1 2,9");
    SAME("SELECT a FROM t ORDER BY random() LIMIT 5", "i", "1", "2");
}

static void floats_may_differ_in_their_last_digits(void **state)
{
    (void)state;
    SAME("TABLE t", "id", "1,0.3 2,1e+20", "2,1.00000000000001e+20 1,0.30000000000000004");
    SAME("TABLE t", "d", "0 NaN ~", "~ 5.5e-17 NaN");
    SAME("TABLE t", "f", "1234.57", "1234.5679");
    SAME("TABLE t", "t", "{0.3}", "{0.299999999999999}");
    assert_string_equal(
        verdict(selecting("TABLE t", "d", "1.5"), NULL, selecting("TABLE t", "n", "1.500000")),
        "same");
    DIFFER("TABLE t", "d", "1", "1.000001");
    DIFFER("TABLE t", "d", "NaN", "~");
    DIFFER("TABLE t", "id", "1,0.5 2,0.25", "1,0.25 2,0.5");
    DIFFER("TABLE t", "n", "123456789.01", "123456789.02");
    DIFFER("TABLE t", "i", "123456789012345678", "123456789012345679");
}

static void one_wrong_value_shows_among_more_rows_than_are_kept(void **state)
{
    (void)state;
    Text a = {0};
    Text b = {0};
    for (int i = 0; i < 5000; i++) {
        text_addf(&a, "%d,%.17g ", i, i / 7.0);
        text_addf(&b, "%d,%.15g ", 4999 - i, (4999 - i) / 7.0);
    }
    SAME("TABLE t", "id", text_string(&a), text_string(&b));
    text_add(&a, "1,1");
    text_add(&b, "1,1.001");
    assert_non_null(
        strstr(compare("TABLE t", "id", text_string(&a), text_string(&b)), "for column b"));
}

static void volatile_columns_are_left_out_one_by_one(void **state)
{
    (void)state;
    static const char *const second_is_volatile[] = {
        "SELECT a, random() < 0.5 FROM t",
        "SELECT *, pg_catalog.txid_current() FROM t",
        "SELECT a, date_trunc('second', NOW()) FROM t WHERE at < now()",
        "SELECT version, version() FROM t",
        "SELECT a, string_agg(x, ',') FROM t GROUP BY 1",
        "SELECT * FROM (SELECT a, random() AS b FROM t) s",
        "WITH w AS (SELECT a, random() r FROM t) SELECT a, r + 1 FROM w",
        "UPDATE t SET b = random() RETURNING a, b",
        "SELECT tableoid::regclass, ctid FROM t",
    };
    for (size_t i = 0; i < COUNT_OF(second_is_volatile); i++) {
        SAME(second_is_volatile[i], "ii", "1,1", "1,2");
        DIFFER(second_is_volatile[i], "ii", "1,1", "2,2");
    }
    SAME("SELECT a FROM t WHERE random() < 0.5", "i", "1", "");
    SAME("SELECT x FROM (SELECT random() AS r) s (x)", "i", "1", "2");
    SAME("EXPLAIN SELECT 1", "t", "x", "y z");
    DIFFER("SELECT current_setting('work_mem'), 'random()'", "tt", "1,1", "2,1");
}

static void the_second_baseline_shows_what_else_is_volatile(void **state)
{
    (void)state;
    Transcript again = selecting("TABLE t", "ii", "1,2");
    assert_string_equal(
        verdict(selecting("TABLE t", "ii", "1,1"), &again, selecting("TABLE t", "ii", "1,3")),
        "same");
    again = selecting("TABLE t", "ii", "1,2");
    assert_string_equal(
        verdict(selecting("TABLE t", "ii", "1,1"), &again, selecting("TABLE t", "ii", "9,3")),
        "1 row: (1, 1) | 1 row: (9, 3)");
    /* The same number of heads by chance, in other rows. */
    again = selecting("TABLE t", "ii", "1,f 2,t");
    assert_string_equal(verdict(selecting("TABLE t", "ii", "1,t 2,f"), &again,
                                selecting("TABLE t", "ii", "1,t 2,t")),
                        "same");
}

static void volatile_writes_are_followed_into_their_column(void **state)
{
    (void)state;
    static const struct {
        const char *sql;
        Definition definition;
    } cases[] = {
        {"INSERT INTO public.t VALUES (1, txid_current(), 1)"},
        {"INSERT INTO t_7 (b, a) VALUES (1, 1), (random(), 1)"},
        {"INSERT INTO t SELECT x, now(), 1 FROM u"},
        {"INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET b = random()"},
        {"UPDATE t SET a = 1, b = random() WHERE c = 1"},
        {"UPDATE t SET b = 1 WHERE a IN (SELECT a FROM t LIMIT 1)"},
        {"WITH w AS (UPDATE t SET b = random() RETURNING a) TABLE w"},
        {"INSERT INTO t VALUES (1)", {DEFINITION_DEFAULT, "t", "b", "txid_current()"}},
        {"UPDATE t SET b = f()", {DEFINITION_ROUTINE, "f", "", "SELECT random()"}},
        {"UPDATE t SET a = 1",
         {DEFINITION_TRIGGER, "t", "", "BEGIN NEW.b := txid_current(); NEW.a = 1; END"}},
        {"UPDATE t SET b = txid_current()",
         {DEFINITION_ROUTINE, "fill", "", "INSERT INTO t SELECT random()"}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *sql = cases[i].sql;
        const Definition made = cases[i].definition;
        assert_string_equal(verdict(writing(sql, "1,1,1", made), NULL, writing(sql, "1,2,1", made)),
                            "same");
        assert_string_equal(verdict(writing(sql, "1,1,1", made), NULL, writing(sql, "2,1,1", made)),
                            "1 row: (1, 1, 1) | 1 row: (2, 1, 1)");
    }
}

static void any_text_can_be_read(void **state)
{
    (void)state;
    List words = {0};
    list_add_split(
        &words,
        "select select insert into update delete with values from where order by limit offset "
        "set on conflict returning distinct group as t t a b random() random() :v 1 ( ) ( ) [ "
        ", , . * = ; :: ' \" $$ /* do explain new union table",
        " ");
    Rng rng = rng_seeded(1);
    for (int i = 0; i < 5000; i++) {
        Text sql = {0};
        for (uint64_t n = rng_up_to(&rng, 14); n > 0; n--)
            text_addf(&sql, "%s ",
                      words.items[rng_up_to(&rng, sql.length == 0 ? 6 : words.count - 1)]);
        char *text = text_take(&sql);
        const Definition made = {(DefinitionKind) "fvtd"[i % 4], "t", "b", text};
        compare(text, "ii", "1,1", "2,2");
        assert_string_equal(
            verdict(writing(text, "1,1,1", made), NULL, writing(text, "1,1,1", made)), "same");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shows_what_differs),
        cmocka_unit_test(order_counts_as_far_as_order_by_says),
        cmocka_unit_test(limit_may_choose_among_ties),
        cmocka_unit_test(floats_may_differ_in_their_last_digits),
        cmocka_unit_test(one_wrong_value_shows_among_more_rows_than_are_kept),
        cmocka_unit_test(volatile_columns_are_left_out_one_by_one),
        cmocka_unit_test(the_second_baseline_shows_what_else_is_volatile),
        cmocka_unit_test(volatile_writes_are_followed_into_their_column),
        cmocka_unit_test(any_text_can_be_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
