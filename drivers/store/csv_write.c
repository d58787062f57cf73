#include "store/csv.h"

#include <math.h>
#include <string.h>

#include "base/list.h"
#include "base/number.h"
#include "store/escape.h"

void csv_add_empty(CsvWriter *csv)
{
    if (csv->in_row)
        text_add_char(&csv->text, ',');
    csv->in_row = true;
}

static void add_field(CsvWriter *csv, const char *text, bool verbatim)
{
    Text field = {0};
    escape_add(&field, text != NULL ? text : "", verbatim);
    csv_add_empty(csv);
    /* A semicolon too: where it is the delimiter, a formula could otherwise start after it. */
    if (strpbrk(text_string(&field), ",;\"") == NULL) {
        text_add(&csv->text, text_string(&field));
    } else {
        text_add_char(&csv->text, '"');
        for (size_t i = 0; i < field.length; i++) {
            if (field.data[i] == '"')
                text_add_char(&csv->text, '"');
            text_add_char(&csv->text, field.data[i]);
        }
        text_add_char(&csv->text, '"');
    }
}

void csv_add_text(CsvWriter *csv, const char *text)
{
    add_field(csv, text, false);
}

void csv_add_verbatim(CsvWriter *csv, const char *text)
{
    add_field(csv, text, true);
}

void csv_add_int(CsvWriter *csv, int64_t value)
{
    csv_add_empty(csv);
    text_add(&csv->text, number_int(value).text);
}

void csv_add_rounded(CsvWriter *csv, double value, int32_t digits)
{
    csv_add_empty(csv);
    if (!isfinite(value))
        return;
    /* Where %g would turn to an exponent, the whole number is easier to read. */
    if (fabs(value) >= pow(10, digits) - 0.5 && fabs(value) < 1e18)
        text_addf(&csv->text, "%.0f", value);
    else
        text_addf(&csv->text, "%.*g", (int)digits, value);
}

void csv_add_real(CsvWriter *csv, double value)
{
    csv_add_rounded(csv, value, 10);
}

void csv_add_names(CsvWriter *csv, const char *names)
{
    List list = {0};
    list_add_split(&list, names, ",");
    for (size_t i = 0; i < list.count; i++)
        csv_add_text(csv, list.items[i]);
}

void csv_add_cell(CsvWriter *csv, const Cell *cell, bool verbatim)
{
    for (size_t i = 0; i < CELL_KEY_SIZE; i++) {
        if (axis_info(cell_key[i])->counted != NULL)
            csv_add_int(csv, cell_number(cell, cell_key[i]));
        else
            add_field(csv, cell_text(cell, cell_key[i]), verbatim);
    }
}

void csv_add_key_names(CsvWriter *csv, const char *names)
{
    for (size_t i = 0; i < CELL_KEY_SIZE; i++)
        csv_add_text(csv, axis_info(cell_key[i])->name);
    csv_add_text(csv, axis_info(AXIS_BUILD)->name);
    csv_add_names(csv, names);
}

void csv_add_key(CsvWriter *csv, const Cell *cell, const char *build)
{
    csv_add_cell(csv, cell, false);
    csv_add_text(csv, build);
}

void csv_end_row(CsvWriter *csv)
{
    text_add_char(&csv->text, '\n');
    csv->in_row = false;
}
