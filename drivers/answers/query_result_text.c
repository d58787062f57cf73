/* Shows a small result whole, and of a larger one a row that the other result lacks. */
#include "answers/query_result_text.h"

#include <inttypes.h>
#include <string.h>

#include "base/number.h"

#define SHOWN_ROWS 3
#define SHOWN_COLUMNS 8
#define SHOWN_BYTES 60

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

void query_result_text_add_value(Text *text, const char *value)
{
    const char *at = value != NULL ? value : "NULL";
    if (*at == '\0')
        text_add(text, "''");
    for (size_t bytes = 0; *at != '\0' && (bytes < SHOWN_BYTES || continues_character(*at));
         at++, bytes++)
        text_add_bytes(text, (unsigned char)*at < ' ' ? " " : at, 1);
    if (*at != '\0')
        text_add(text, "...");
}

static const char *value_at(const QueryResult *result, int64_t row, size_t column)
{
    return result->kept[(size_t)row * result->columns.count + column];
}

static bool values_equal(const char *a, const char *b)
{
    return a == NULL || b == NULL ? a == b : str_equal(a, b);
}

/* The end of a long value, from a little before it parts from the other's. */
static void add_differing_part(Text *text, const char *value, const char *other)
{
    size_t common = 0;
    while (value != NULL && other != NULL && value[common] != '\0' &&
           value[common] == other[common])
        common++;
    if (common >= SHOWN_BYTES) {
        for (value += common - SHOWN_BYTES / 4; continues_character(*value);)
            value++;
        text_add(text, "...");
    }
    query_result_text_add_value(text, value);
}

static void add_row(Text *text, const QueryResult *result, int64_t row, const QueryResult *other,
                    const Difference *difference)
{
    const bool paired = difference->ignored != NULL && row < other->kept_rows;
    text_add_char(text, '(');
    for (size_t i = 0; i < result->columns.count; i++) {
        const bool differs = i == difference->column;
        if (i < SHOWN_COLUMNS || differs) {
            text_add(text, i > 0 ? ", " : "");
            add_differing_part(text, value_at(result, row, i),
                               differs && paired ? value_at(other, row, i) : NULL);
        } else if (i == SHOWN_COLUMNS || i - 1 == difference->column) {
            text_add(text, ", ...");
        }
    }
    text_add_char(text, ')');
}

static int64_t count_rows_like(const QueryResult *result, int64_t row, const QueryResult *among,
                               const bool *ignored)
{
    int64_t count = 0;
    for (int64_t r = 0; r < among->kept_rows; r++) {
        size_t i = 0;
        while (i < result->columns.count &&
               (ignored[i] || values_equal(value_at(result, row, i), value_at(among, r, i))))
            i++;
        count += i == result->columns.count;
    }
    return count;
}

/* -1 when there is none among those that are kept. */
static int64_t telling_row(const QueryResult *result, const QueryResult *other,
                           const Difference *difference)
{
    for (int64_t row = 0; difference->ignored != NULL && row < result->kept_rows; row++) {
        if (difference->kind == DIFFERENCE_ORDER
                ? row < other->kept_rows && !values_equal(value_at(result, row, difference->column),
                                                          value_at(other, row, difference->column))
                : other->kept_rows == other->offered_rows &&
                      count_rows_like(result, row, result, difference->ignored) >
                          count_rows_like(result, row, other, difference->ignored))
            return row;
    }
    return -1;
}

static void add_rows(Text *text, const QueryResult *result, const QueryResult *other,
                     const Difference *difference)
{
    text_addf(text, "%" PRId64 " row%s", result->rows, result->rows == 1 ? "" : "s");
    if (result->rows <= SHOWN_ROWS && result->kept_rows == result->rows) {
        for (int64_t row = 0; row < result->rows; row++) {
            text_add(text, row == 0 ? ": " : ", ");
            add_row(text, result, row, other, difference);
        }
        return;
    }
    const int64_t row = telling_row(result, other, difference);
    if (row >= 0) {
        if (difference->kind == DIFFERENCE_ORDER)
            text_addf(text, ", of which row %" PRId64 " is ", row + 1);
        else
            text_add(text, ", with ");
        add_row(text, result, row, other, difference);
    } else if (difference->kind == DIFFERENCE_VALUES || difference->kind == DIFFERENCE_ORDER) {
        text_add(text, ", with checksum ");
        text_addf(text, "%08" PRIx32 " for column %s",
                  query_result_checksum(result, difference->column),
                  result->columns.items[difference->column]);
    }
}

char *query_result_text(const QueryResult *result, const QueryResult *other,
                        const Difference *difference)
{
    if (result->sqlstate != NULL)
        return str_format("ERROR %s: %s", result->sqlstate, result->message);
    if (!result->has_rows)
        return str_copy(result->tag[0] != '\0' ? result->tag : "nothing");
    Text text = {0};
    if (result->rows == 0)
        text_add(&text, "no rows");
    else
        add_rows(&text, result, other, difference);
    if (other->has_rows && other->columns.count != result->columns.count)
        text_addf(&text, " in %zu column%s", result->columns.count,
                  result->columns.count == 1 ? "" : "s");
    return text_take(&text);
}
