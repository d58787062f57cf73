/* Widths, labels, and what each format must escape. */
#include "fixture.h"

#include <math.h>

#include "report/document.h"
#include "report/text_width.h"
#include "report/labels.h"

static void widths_count_columns(void **state)
{
    (void)state;
    assert_int_equal(text_width("caf\u00E9"), 4);
    assert_int_equal(text_width("cafe\u0301"), 4);
    assert_int_equal(text_width("\u65E5\u672C"), 4);
    assert_string_equal(text_shortened("\u65E5\u672C\u65E5\u672C", 6), "\u65E5...");
    assert_string_equal(text_clean("a\x1B[\n\xC0\x80\xE2\x82", false), "a [ ????");
}

static void labels_keep_useful_digits(void **state)
{
    (void)state;
    assert_string_equal(label_figure(31623.4).text, "31600");
    assert_string_equal(label_figure(0.116643).text, "0.117");
    assert_string_equal(label_figure(NAN).text, "-");
    assert_string_equal(label_ratio(1.0042).text, "1.004x");
    assert_string_equal(label_ratio(0.00321).text, "0.00321x");
    assert_string_equal(label_ms(0.0312).text, "31.2 us");
    assert_string_equal(label_ms(8573).text, "8.57 s");
}

static void columns_line_up_by_width(void **state)
{
    (void)state;
    Table table = {0};
    table_row(&table, "name");
    table_addf(&table, "tps");
    table_row(&table, "\u00E9t\u00E9");
    table_addf(&table, "%d", 5);
    Document document = {0};
    document_add_table(&document, &table);
    Text out = {0};
    document_as_text(&document, &out);
    assert_string_equal(text_take(&out), "name  tps\n----  ---\n\u00E9t\u00E9     5\n");
}

static void markdown_holds_no_markup(void **state)
{
    (void)state;
    Document document = {0};
    document_add(&document, BLOCK_PARAGRAPH, "12. a_b|`c` <d>");
    document_add(&document, BLOCK_CODE, "```");
    Text out = {0};
    document_as_markdown(&document, &out);
    assert_string_equal(text_take(&out), "12\\. a\\_b\\|\\`c\\` \\<d\\>\n\n````\n```\n````\n");
}

static void html_holds_no_markup(void **state)
{
    (void)state;
    Document document = {0};
    document_add(&document, BLOCK_ITEM, "<b>&'");
    document_add_image(&document, "\"", "f");
    document_add_image(&document, "", "fo");
    document_add_image(&document, "", "foobar");
    Text out = {0};
    document_as_html(&document, "", &out);
    const char *html = text_take(&out);
    assert_says(html, "<ul> <li>&lt;b&gt;&amp;&#39;</li> </ul>");
    /* The vectors of RFC 4648. */
    assert_says(html, "alt=\"&quot;\" src=\"data:image/svg+xml;base64,Zg==\"");
    assert_says(html, "base64,Zm8=\"");
    assert_says(html, "base64,Zm9vYmFy\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(widths_count_columns),     FIXTURE_TEST(labels_keep_useful_digits),
        FIXTURE_TEST(columns_line_up_by_width), FIXTURE_TEST(markdown_holds_no_markup),
        FIXTURE_TEST(html_holds_no_markup),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
