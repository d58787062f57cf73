/* Splits a file into rows and fields, in place and in one pass. */
#include "store/csv_table.h"

#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/utf8.h"
#include "store/escape.h"

#define LARGEST_FILE (2 * GIGABYTE)
#define MOST_TITLE_LINES 20
#define MOST_COLUMNS 1024

typedef struct {
    char *at;
    size_t line;
    char delimiter;
} Cursor;

typedef enum { END_FIELD, END_ROW, END_OPEN_QUOTE, END_STRAY_TEXT } FieldEnd;

/* Our own text never starts or ends with white space, so any that is there is padding. */
static char *trimmed(char *start, char *end)
{
    while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    *end = '\0';
    return start + strspn(start, " \t");
}

/* Cuts the next field out of the text, and steps over what ends it. */
static FieldEnd take_field(Cursor *cursor, char **field)
{
    const char stops[] = {cursor->delimiter, '\n', '\0'};
    char *const start = cursor->at + strspn(cursor->at, " ");
    char *at = start;
    char *end = start;
    if (*at == '"') {
        for (at++; *at != '"' || at[1] == '"'; at++) {
            if (*at == '\0')
                return END_OPEN_QUOTE;
            cursor->line += *at == '\n' ? 1 : 0;
            at += *at == '"' ? 1 : 0;
            *end++ = *at;
        }
        at += 1 + strspn(at + 1, " ");
        if (strchr(stops, *at) == NULL)
            return END_STRAY_TEXT;
    } else {
        at = end = start + strcspn(start, stops);
    }
    const char stop = *at;
    cursor->at = stop != '\0' ? at + 1 : at;
    cursor->line += stop == '\n' ? 1 : 0;
    *field = trimmed(start, end);
    return stop == cursor->delimiter ? END_FIELD : END_ROW;
}

static bool line_has_column(const char *line, char delimiter, const char *header_column)
{
    char *copy = str_copy_bytes(line, strcspn(line, "\n"));
    Cursor cursor = {.at = copy, .delimiter = delimiter};
    bool found = false;
    for (FieldEnd end = END_FIELD; !found && end == END_FIELD;) {
        char *field = NULL;
        end = take_field(&cursor, &field);
        found = field != NULL && csv_names_match(field, header_column);
    }
    return found;
}

/* Steps over titles, empty rows and a sep= line. */
static bool find_header(Cursor *cursor, const char *header_column)
{
    static const char delimiters[] = ",;\t|";
    for (size_t titles = 0; *cursor->at != '\0' && titles < MOST_TITLE_LINES; cursor->line++) {
        for (const char *delimiter = delimiters; *delimiter != '\0'; delimiter++) {
            cursor->delimiter = *delimiter;
            if (line_has_column(cursor->at, *delimiter, header_column))
                return true;
        }
        const size_t length = strcspn(cursor->at, "\n");
        titles += strspn(cursor->at, ",;\t| \"") < length ? 1 : 0;
        cursor->at += length + (cursor->at[length] == '\n' ? 1 : 0);
    }
    return false;
}

static bool fail_at(const CsvTable *table, size_t line, Error *err)
{
    error_context(err, "\"%s\", line %zu", table->name, line);
    return false;
}

static bool take_row(CsvTable *table, Cursor *cursor, CsvRow *row, Error *err)
{
    *row = (CsvRow){.first = table->field_count, .line = cursor->line};
    for (FieldEnd end = END_FIELD; end == END_FIELD;) {
        char *text = NULL;
        end = take_field(cursor, &text);
        /* A write that was cut short can stop inside quotes, but only on the last line. */
        if (end == END_OPEN_QUOTE && cursor->line - row->line <= 1 &&
            (cursor->line == row->line || table->ends_in_newline)) {
            table->cut_line = row->line;
            row->width = 0;
            return true;
        }
        if (text == NULL) {
            error_set(err, ERROR_INPUT, "%s",
                      end == END_OPEN_QUOTE ? "a quote is never closed"
                                            : "a field goes on after its closing quote");
            error_hint(err, "A quote inside a quoted field must be doubled.");
            return fail_at(table, row->line, err);
        }
        /* Only a torn last field may end in half a character. */
        if (!utf8_is_valid(text) && (*cursor->at != '\0' || table->ends_in_newline)) {
            error_set(err, ERROR_INPUT, "the text is not in UTF-8");
            error_hint(err, "Save the file as \"CSV UTF-8\".");
            return fail_at(table, row->line, err);
        }
        const bool shielded = escape_undo(text);
        *MEM_PUSH(table->fields, table->field_count) = (CsvField){text, shielded};
        if (text[0] != '\0')
            row->width = table->field_count - row->first;
    }
    return true;
}

static bool check_header(const CsvTable *table, Error *err)
{
    const CsvRow *header = &table->header;
    if (header->width == 0 || header->width > MOST_COLUMNS) {
        error_set(err, ERROR_INPUT, "the header is cut short or has over %d columns", MOST_COLUMNS);
        return fail_at(table, header->line, err);
    }
    for (size_t i = 0; i < header->width; i++) {
        const char *name = table->fields[header->first + i].text;
        if (name[0] != '\0' && csv_column(table, name) < i) {
            error_set(err, ERROR_INPUT, "two columns are named \"%s\"", name);
            error_hint(err, "Remove or rename one of them.");
            return fail_at(table, header->line, err);
        }
    }
    return true;
}

static bool split(CsvTable *table, const char *header_column, Error *err)
{
    Cursor cursor = {.at = table->content, .line = 1};
    table->ends_in_newline = str_ends_with(table->content, "\n");
    if (!find_header(&cursor, header_column)) {
        error_set(err, ERROR_INPUT, "there is no header with a column named \"%s\"", header_column);
        error_hint(err, "Restore the header row, with commas, semicolons or tabs between names.");
        return fail_at(table, 1, err);
    }
    table->delimiter = cursor.delimiter;
    if (!take_row(table, &cursor, &table->header, err) || !check_header(table, err))
        return false;
    while (table->cut_line == 0 && *cursor.at != '\0') {
        CsvRow row;
        if (!take_row(table, &cursor, &row, err))
            return false;
        if (row.width > 0)
            *MEM_PUSH(table->rows, table->row_count) = row;
    }
    table->mark = csv_find_mark(table);
    return true;
}

/* After a power cut a file can end in zeros, and DOS tools end it with Ctrl-Z. */
static size_t length_without_filler(const char *bytes, size_t length)
{
    const bool wide = length > 0 && (unsigned char)bytes[0] >= 0xFE;
    while (!wide && length > 0 && (bytes[length - 1] == '\0' || bytes[length - 1] == '\x1A'))
        length--;
    return length;
}

CsvTable *csv_parse(const char *name, const char *bytes, size_t length, const char *header_column,
                    Error *err)
{
    if (length >= 4 && memcmp(bytes, "PK\3\4", 4) == 0) {
        error_set(err, ERROR_INPUT, "\"%s\" is a workbook or a zip archive, not CSV", name);
        error_hint(err, "Save it as \"CSV UTF-8\".");
        return NULL;
    }
    CsvTable *table = mem_alloc(1, sizeof *table);
    table->name = str_copy(name);
    table->content = file_clean_text(name, bytes, length_without_filler(bytes, length), err);
    if (table->content != NULL && split(table, header_column, err))
        return table;
    return NULL;
}

CsvTable *csv_read(const char *path, const char *header_column, Error *err)
{
    Text raw = {0};
    return file_read(path, LARGEST_FILE, &raw, err)
               ? csv_parse(path, text_string(&raw), raw.length, header_column, err)
               : NULL;
}
