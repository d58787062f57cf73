#include "fixture.h"

#include "base/rng.h"
#include "store/csv.h"

static CsvTable *parse(const char *text, Error *err)
{
    return csv_parse("t.csv", text, strlen(text), "a", err);
}

static void test_the_writer_quotes_shields_and_leaves_gaps(void **state)
{
    (void)state;
    static const char *const texts[] = {"",    "a,\"b\"", "=1+1", "-O2",  "@x",  "\t=1",
                                        "\rx", "it's",    "'tis", "12.3", "a\\b"};
    CsvWriter csv = {0};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        csv_add_text(&csv, texts[i]);
    csv_end_row(&csv);
    csv_add_real(&csv, NAN);
    csv_add_real(&csv, 1.0 / 3);
    csv_add_real(&csv, 123456789012);
    csv_add_rounded(&csv, 1234.6, 3);
    csv_add_int(&csv, -5);
    csv_add_verbatim(&csv, "12.3");
    csv_add_verbatim(&csv, "12");
    csv_add_verbatim(&csv, "mar1");
    csv_end_row(&csv);
    assert_string_equal(text_string(&csv.text),
                        ",\"a,\"\"b\"\"\",'=1+1,'-O2,'@x,\\t=1,\\rx,it's,'tis,12.3,a\\b\n"
                        ",0.3333333333,123456789012,1235,-5,'12.3,12,'mar1\n");
}

static void test_any_text_comes_back_exactly_from_one_line(void **state)
{
    (void)state;
    static const char alphabet[] = "''\\\\nrtx01.,;\"=+-@ \t\r\n\x01\x1A\xC3\xA9\xFF"
                                   "e";
    Rng rng = rng_seeded(1);
    for (size_t trial = 0; trial < 50000; trial++) {
        char text[8] = {0};
        for (size_t i = rng_up_to(&rng, sizeof text - 1); i > 0; i--)
            text[i - 1] = alphabet[rng_up_to(&rng, sizeof alphabet - 2)];
        CsvWriter csv = {0};
        text_add(&csv.text, "a,b,c\n");
        csv_add_int(&csv, 1);
        csv_add_text(&csv, text);
        csv_add_verbatim(&csv, text);
        assert_null(strpbrk(text_string(&csv.text) + 6, "\r\n"));
        csv_end_row(&csv);
        Error err;
        CsvTable *table = parse(text_string(&csv.text), &err);
        assert_non_null(table);
        assert_string_equal(csv_text(table, 0, 1), text);
        assert_string_equal(csv_text(table, 0, 2), text);
    }
}

static void test_spellings_of_one_number(void **state)
{
    (void)state;
    static const char *const files[] = {
        "a\n1234.5",
        "\357\273\277b;a\r\n\r\n;\r\nx;1234,5\r\n",
        "sep=;\n\" A \";b\n1.234,5;x\n",
        "Results\n\nb\ta\r\t 1 234,5 \r",
        "a,b\n\"1,234.50\",x,,\n",
        "a\n1.2345E+03\n",
        "b;a\n\"two\nlines\";1'234.5\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Error err;
        double value = 0;
        CsvTable *table = parse(files[i], &err);
        assert_non_null(table);
        assert_int_equal(csv_row_count(table), 1);
        assert_true(csv_real(table, 0, csv_column(table, "a"), &value, &err) && value == 1234.5);
    }
}

static void test_other_numbers_settle_an_ambiguous_one(void **state)
{
    (void)state;
    static const struct {
        const char *file;
        double value;
    } cases[] = {
        {"a;b\n1.234;0,5", 1234},  {"a;b\n1.234;0.5", 1.234},     {"a;b\n1,234;0,5", 1.234},
        {"a;b\n1,234;0.5", 1234},  {"a,b\n1.234,7", 1.234},       {"a;b\n1.234;7", NAN},
        {"a,b\n\"1,234\",7", NAN}, {"a;b;c\n1,234;0,5;0.5", NAN}, {"a\n12.34.5", NAN},
        {"a\n0x10", NAN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error err;
        double value = 0;
        CsvTable *table = parse(cases[i].file, &err);
        assert_non_null(table);
        assert_int_equal(csv_real(table, 0, 0, &value, &err), !isnan(cases[i].value));
        if (isnan(cases[i].value))
            assert_holds(err.message, "\"t.csv\", line 2: a is");
        else
            assert_true(value == cases[i].value);
    }
}

static void test_a_count_is_never_read_a_thousand_times_too_small(void **state)
{
    (void)state;
    static const struct {
        const char *file;
        int64_t value; /* 0 for a refusal */
    } cases[] = {
        {"a;b\n12,345;7", 12345}, {"a;b\n12.345;7", 12345}, {"a;b\n10.000;0,5", 10000},
        {"a;b\n10,00;7", 10},     {"a\n1E+05", 100000},     {"a;b\n10.000;0.5", 0},
        {"a,b\n10.000,7", 0},     {"a;b\n12.345;0.5", 0},   {"a;b\n;7", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error err;
        int64_t value = 0;
        CsvTable *table = parse(cases[i].file, &err);
        assert_non_null(table);
        assert_int_equal(csv_int(table, 0, 0, &value, &err) ? value : 0, cases[i].value);
    }
}

static void test_broken_files_are_named_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "line 1: there is no header"},
        {"a,b,A\n", "line 1: two columns"},
        {"a\n1\n\"x\n2\n3\n", "line 3: a quote is never closed"},
        {"a\n\"x\ny\"\n\"x\"y\n", "line 4: a field goes on"},
        {"a\ncaf\xE9\n", "line 2: the text is not in UTF-8"},
        {"PK\3\4", "is a workbook"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error err;
        assert_null(parse(cases[i][0], &err));
        assert_int_equal(err.kind, ERROR_INPUT);
        assert_holds(err.message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_writer_quotes_shields_and_leaves_gaps),
        cmocka_unit_test(test_any_text_comes_back_exactly_from_one_line),
        cmocka_unit_test(test_spellings_of_one_number),
        cmocka_unit_test(test_other_numbers_settle_an_ambiguous_one),
        cmocka_unit_test(test_a_count_is_never_read_a_thousand_times_too_small),
        cmocka_unit_test(test_broken_files_are_named_with_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
