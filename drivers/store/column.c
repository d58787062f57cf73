#include "store/column.h"

#include <math.h>

#include "base/number.h"

const char *row_text(Row row, const char *name)
{
    return csv_text(row.table, row.row, csv_column(row.table, name));
}

static bool impossible(Row row, const char *name, Error *err)
{
    return ROW_FAIL(row, err, RESTORE_HINT, "%s is %s, which is impossible", name,
                    row_text(row, name));
}

bool row_int(Row row, const char *name, int64_t least, int64_t most, int64_t *value, Error *err)
{
    return csv_int(row.table, row.row, csv_column(row.table, name), value, err) &&
           ((*value >= least && *value <= most) || impossible(row, name, err));
}

bool row_int32(Row row, const char *name, int32_t least, int32_t *value, Error *err)
{
    int64_t wide = 0;
    const bool ok = row_int(row, name, least, INT32_MAX, &wide, err);
    *value = ok ? (int32_t)wide : 0;
    return ok;
}

bool row_real(Row row, const char *name, double *value, Error *err)
{
    return csv_real(row.table, row.row, csv_column(row.table, name), value, err) &&
           (!(*value < 0) || impossible(row, name, err));
}

static void write_field(const Column *column, const void *field, CsvWriter *csv)
{
    double number = NAN;
    switch (column->type) {
    case COLUMN_TEXT:
        csv_add_verbatim(csv, *(char *const *)field);
        return;
    case COLUMN_INT32:
        number = *(const int32_t *)field;
        break;
    case COLUMN_COUNT:
        number = (double)*(const int64_t *)field;
        break;
    case COLUMN_REAL:
        number = *(const double *)field;
        break;
    case COLUMN_FLAG:
        number = *(const bool *)field;
        break;
    case COLUMN_OTHER:
        break;
    }
    if (number < 0 || (number == 0 && column->zero_is_none))
        csv_add_empty(csv);
    else if (column->digits > 0)
        csv_add_rounded(csv, number, column->digits);
    else
        csv_add_real(csv, number);
}

void columns_write(const Columns *columns, const void *entry, CsvWriter *csv)
{
    for (size_t i = 0; i < columns->count; i++) {
        const Column *column = &columns->items[i];
        if (column->write != NULL)
            column->write(csv, entry);
        else
            write_field(column, (const char *)entry + column->field, csv);
    }
}

/* A whole number that is rightly empty leaves its field as it is. */
static bool read_field(const Column *column, Row row, void *field, Error *err)
{
    const char *name = column->name;
    const bool unset =
        (column->zero_is_none || column->since > row.version) && row_text(row, name)[0] == '\0';
    int64_t flag = 0;
    switch (column->type) {
    case COLUMN_TEXT:
        *(char **)field = str_copy(row_text(row, name));
        break;
    case COLUMN_INT32:
        return unset || row_int32(row, name, column->least, field, err);
    case COLUMN_COUNT:
        return unset || row_int(row, name, column->least, COLUMN_MOST_COUNT, field, err);
    case COLUMN_REAL:
        return row_real(row, name, field, err);
    case COLUMN_FLAG:
        if (!unset && !row_int(row, name, 0, 1, &flag, err))
            return false;
        *(bool *)field = flag == 1;
        break;
    case COLUMN_OTHER:
        break;
    }
    return true;
}

bool columns_read(const Columns *columns, Row row, void *entry, Error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < columns->count; i++) {
        const Column *column = &columns->items[i];
        ok = column->read != NULL ? column->read(row, column->name, entry, err)
                                  : read_field(column, row, (char *)entry + column->field, err);
    }
    return ok;
}

static double sum_of_reals(ColumnSum sum, double a, double b)
{
    return sum == SUM_MAXIMUM || isnan(a) || isnan(b) ? fmax(a, b) : a + b;
}

static int64_t sum_of_counts(ColumnSum sum, int64_t a, int64_t b)
{
    return sum == SUM_MAXIMUM ? number_max(a, b) : a + b;
}

void columns_add(const Columns *columns, void *sum, const void *entry)
{
    for (size_t i = 0; i < columns->count; i++) {
        const Column *column = &columns->items[i];
        void *into = (char *)sum + column->field;
        const void *from = (const char *)entry + column->field;
        if (column->sum != SUM_NONE && column->type == COLUMN_REAL)
            *(double *)into = sum_of_reals(column->sum, *(double *)into, *(const double *)from);
        else if (column->sum != SUM_NONE && column->type == COLUMN_COUNT)
            *(int64_t *)into = sum_of_counts(column->sum, *(int64_t *)into, *(const int64_t *)from);
    }
}
