#include "fixture.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/number.h"
#include "store/csv.h"

ReportRequest fixture_request(const char *names)
{
    static List folders;
    folders = (List){0};
    List list = {0};
    list_add_split(&list, names, ",");
    for (size_t i = 0; i < list.count; i++)
        list_add(&folders, fixture_path(list.items[i]));
    return (ReportRequest){.folders = &folders, .fail_if_slower = NAN, .skip_plots = true};
}

const char *fixture_report(ReportRequest request, ReportTotals *totals)
{
    Error err = {0};
    Text output = {0};
    ReportTotals unwanted;
    assert_succeeded(report_make(&request, &output, totals != NULL ? totals : &unwanted, &err),
                     &err);
    return text_take(&output);
}

const char *fixture_refusal(ReportRequest request)
{
    Error err = {0};
    Text output = {0};
    ReportTotals totals;
    assert_false(report_make(&request, &output, &totals, &err));
    assert_int_equal(err.kind, ERROR_INPUT);
    assert_int_equal(output.length, 0);
    return str_copy(err.message);
}

const char *fixture_write_and_report(const FakeRun *run, ReportFormat format)
{
    fixture_rewrite(run);
    ReportRequest request = fixture_request("run");
    request.format = format;
    return fixture_report(request, NULL);
}

const char *fixture_field(const char *csv, size_t row, const char *column)
{
    Error err = {0};
    CsvTable *table = csv_parse("the report", csv, strlen(csv), column, &err);
    assert_succeeded(table != NULL, &err);
    assert_true(row < csv_row_count(table));
    return str_copy(csv_text(table, row, csv_column(table, column)));
}

double fixture_number(const char *csv, size_t row, const char *column)
{
    double value = 0;
    assert_true(number_parse_real(fixture_field(csv, row, column), &value));
    return value;
}

static bool says(const char *text, const char *words)
{
    List pieces = {0};
    list_add_split(&pieces, text, " \n");
    const char *squeezed = list_join(&pieces, " ");
    return strstr(squeezed, words) != NULL;
}

void assert_says(const char *text, const char *words)
{
    if (!says(text, words))
        fail_msg("\"%s\" is not in:\n%s", words, text);
}

void assert_silent(const char *text, const char *words)
{
    if (says(text, words))
        fail_msg("\"%s\" is in:\n%s", words, text);
}
