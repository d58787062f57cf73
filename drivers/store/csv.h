/*
 * CSV by RFC 4180, with LF line ends and each record on one line.
 *
 * Text is changed in two ways, and the reader undoes both exactly. Line breaks, tabs, other control
 * bytes, bytes that are not UTF-8 and a space at either end become \n, \r, \t and \xHH; a backslash
 * is doubled only where it could be taken for one of those. Text that a spreadsheet would run as a
 * formula gets an apostrophe in front.
 */
#ifndef PARTBENCH_STORE_CSV_H
#define PARTBENCH_STORE_CSV_H

#include <stdint.h>

#include "base/text.h"
#include "plan/cell.h"

/* Starts as {0}. The rows are in `text`. */
typedef struct {
    Text text;
    bool in_row;
} CsvWriter;

/* NULL gives an empty field. */
void csv_add_text(CsvWriter *csv, const char *text);
/* Also shields what a spreadsheet would change into a number or a date, such as 17.10 or 007. */
void csv_add_verbatim(CsvWriter *csv, const char *text);
void csv_add_int(CsvWriter *csv, int64_t value);
/* Whole numbers in full, others with ten significant digits. NAN and infinity are empty. */
void csv_add_real(CsvWriter *csv, double value);
/* With that many significant digits. NAN and infinity are empty. */
void csv_add_rounded(CsvWriter *csv, double value, int32_t digits);
void csv_add_empty(CsvWriter *csv);
/* One field for each of the comma-separated `names`, for a header. */
void csv_add_names(CsvWriter *csv, const char *names);
/* A field for each axis of the cell, as csv_add_text() or csv_add_verbatim() writes them. */
void csv_add_cell(CsvWriter *csv, const Cell *cell, bool verbatim);
/* The names of an arm's key, and then the comma-separated `names`, for a header. */
void csv_add_key_names(CsvWriter *csv, const char *names);
/* An arm's key: its cell and its build. */
void csv_add_key(CsvWriter *csv, const Cell *cell, const char *build);
void csv_end_row(CsvWriter *csv);

/* A file, read whole, as we wrote it or as a spreadsheet saved it again. */
typedef struct CsvTable CsvTable;

#define CSV_NO_COLUMN SIZE_MAX

/*
 * The header is the first row that has a column named `header_column`, which also shows the
 * delimiter. Empty rows are left out. Every error is an ERROR_INPUT that names the file and the
 * line.
 */
MUST_CHECK CsvTable *csv_read(const char *path, const char *header_column, Error *err);
/* The same for bytes in memory. `name` is for messages. */
MUST_CHECK CsvTable *csv_parse(const char *name, const char *bytes, size_t length,
                               const char *header_column, Error *err);

/* The names as they stand, with the file's delimiter between them, and a line's end. */
char *csv_header(const CsvTable *table);
/* Rows count from 0, below the header. */
size_t csv_row_count(const CsvTable *table);
/* The row's line in the file, from 1. */
size_t csv_line(const CsvTable *table, size_t row);
/* The number of a last line that ends inside quotes and is not among the rows, or 0. */
size_t csv_cut_line(const CsvTable *table);
/* CSV_NO_COLUMN when it is absent. The header's case and padding do not matter. */
size_t csv_column(const CsvTable *table, const char *name);
/* Lives as long as the table. A column that is absent reads as "". */
const char *csv_text(const CsvTable *table, size_t row, size_t column);
/* Whether the field had an apostrophe in front, so that it is text whatever it looks like. */
bool csv_is_shielded(const CsvTable *table, size_t row, size_t column);
/* An empty field gives NAN. */
MUST_CHECK bool csv_real(const CsvTable *table, size_t row, size_t column, double *value,
                         Error *err);
/* An empty field is an error. */
MUST_CHECK bool csv_int(const CsvTable *table, size_t row, size_t column, int64_t *value,
                        Error *err);
/* Fails if the row has more fields than the header, as when a comma was not quoted. */
MUST_CHECK bool csv_check_width(const CsvTable *table, size_t row, Error *err);
/* Puts the file's name and the row's line before the error's message. Gives false. */
bool csv_blame(const CsvTable *table, size_t row, Error *err);

#endif
