/* Reads the fields of a table that has been split. */
#include "store/csv_table.h"

#include <ctype.h>
#include <math.h>

#include "base/number.h"
#include "store/numeral.h"

static int32_t folded(char character)
{
    return character == ' ' || character == '-' ? '_' : tolower((unsigned char)character);
}

bool csv_names_match(const char *field, const char *name)
{
    while (*field != '\0' && folded(*field) == folded(*name)) {
        field++;
        name++;
    }
    return *field == '\0' && *name == '\0';
}

size_t csv_column(const CsvTable *table, const char *name)
{
    for (size_t i = 0; i < table->header.width; i++) {
        if (csv_names_match(table->fields[table->header.first + i].text, name))
            return i;
    }
    return CSV_NO_COLUMN;
}

char *csv_header(const CsvTable *table)
{
    Text line = {0};
    for (size_t i = 0; i < table->header.width; i++)
        text_addf(&line, "%s%c", table->fields[table->header.first + i].text,
                  i + 1 < table->header.width ? table->delimiter : '\n');
    return text_take(&line);
}

size_t csv_row_count(const CsvTable *table)
{
    return table->row_count;
}

size_t csv_line(const CsvTable *table, size_t row)
{
    return table->rows[row].line;
}

size_t csv_cut_line(const CsvTable *table)
{
    return table->cut_line;
}

static CsvField field_of(const CsvTable *table, const CsvRow *row, size_t column)
{
    return column < row->width ? table->fields[row->first + column] : (CsvField){.text = ""};
}

const char *csv_text(const CsvTable *table, size_t row, size_t column)
{
    return field_of(table, &table->rows[row], column).text;
}

bool csv_is_shielded(const CsvTable *table, size_t row, size_t column)
{
    return field_of(table, &table->rows[row], column).shielded;
}

bool csv_blame(const CsvTable *table, size_t row, Error *err)
{
    error_context(err, "\"%s\", line %zu", table->name, csv_line(table, row));
    return false;
}

bool csv_check_width(const CsvTable *table, size_t row, Error *err)
{
    if (table->rows[row].width <= table->header.width)
        return true;
    error_set(err, ERROR_INPUT, "the row has %zu fields, but the header has %zu",
              table->rows[row].width, table->header.width);
    error_hint(err, "A field that holds the delimiter, such as a decimal comma, must be quoted.");
    return csv_blame(table, row, err);
}

DecimalMark csv_find_mark(const CsvTable *table)
{
    bool point = false;
    bool comma = false;
    for (size_t i = 0; i < table->field_count; i++) {
        if (table->fields[i].shielded)
            continue;
        const Readings readings = numeral_readings(table->fields[i].text);
        point = point || (!isnan(readings.with_point) && isnan(readings.with_comma));
        comma = comma || (isnan(readings.with_point) && !isnan(readings.with_comma));
    }
    return point == comma ? MARK_UNKNOWN : point ? MARK_POINT : MARK_COMMA;
}

static bool refuse(const CsvTable *table, size_t row, size_t column, const char *cause,
                   const char *hint, Error *err)
{
    error_set(err, ERROR_INPUT, "%s is \"%.60s\", which %s",
              field_of(table, &table->header, column).text, csv_text(table, row, column), cause);
    error_hint(err, "%s", hint);
    return csv_blame(table, row, err);
}

#define AMBIGUOUS "could have a decimal mark or a thousands separator"
#define PLAIN_HINT "Write it as a plain number, with a decimal point and no thousands separator."

bool csv_real(const CsvTable *table, size_t row, size_t column, double *value, Error *err)
{
    const char *text = csv_text(table, row, column);
    *value = NAN;
    if (text[0] == '\0')
        return true;
    const Readings readings = numeral_readings(text);
    if (isnan(readings.with_point) || isnan(readings.with_comma) ||
        readings.with_point == readings.with_comma) {
        *value = isnan(readings.with_point) ? readings.with_comma : readings.with_point;
        return !isnan(*value) || refuse(table, row, column, "is not a number", PLAIN_HINT, err);
    }
    /* What is left is like 1.234 or 1,234. Between commas, the first is how we write it. */
    if (table->mark == MARK_UNKNOWN)
        return (table->delimiter == ',' && number_parse_real(text, value)) ||
               refuse(table, row, column, AMBIGUOUS, PLAIN_HINT, err);
    *value = table->mark == MARK_POINT ? readings.with_point : readings.with_comma;
    return true;
}

static bool is_whole(double value)
{
    return value == floor(value) && fabs(value) <= 0x1p53;
}

bool csv_int(const CsvTable *table, size_t row, size_t column, int64_t *value, Error *err)
{
    const char *text = csv_text(table, row, column);
    if (number_parse_int(text, value))
        return true;
    /* Read with a thousands separator, 12,345 is whole. Read the other way, it cannot be. */
    const Readings readings = numeral_readings(text);
    const bool twofold = fabs(readings.with_point - readings.with_comma) > 0;
    const double smaller = fmin(fabs(readings.with_point), fabs(readings.with_comma));
    double real = is_whole(readings.with_point) ? readings.with_point : readings.with_comma;
    const bool settled = twofold && !is_whole(smaller) && table->mark == MARK_UNKNOWN;
    if (!settled && !csv_real(table, row, column, &real, err))
        return false;
    if (!is_whole(real))
        return refuse(table, row, column, "is not a whole number", PLAIN_HINT, err);
    /* Taking 10.000 partitions for 10 would move a row to another cell without a sign. */
    if (twofold && fabs(real) == smaller)
        return refuse(table, row, column, AMBIGUOUS, PLAIN_HINT, err);
    *value = (int64_t)real;
    return true;
}
