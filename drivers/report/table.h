/* A table of text, before it is laid out for a mail, a page or a picture. */
#ifndef PARTBENCH_REPORT_TABLE_H
#define PARTBENCH_REPORT_TABLE_H

#include "base/error.h"
#include "base/list.h"

/* Colour only repeats what the words say. */
typedef enum { TONE_PLAIN, TONE_GOOD, TONE_BAD, TONE_MUTED } Tone;

typedef struct {
    char *text;
    Tone tone;
} TableEntry;

typedef struct {
    TableEntry *entries;
    size_t count;
    bool heading; /* of the rows below it. Its one entry spans the columns */
} TableRow;

/* Starts as {0}. The first row is the header, and the first column names the rows. */
typedef struct {
    TableRow *rows;
    size_t row_count;
    size_t column_count; /* of the longest row */
    bool wordy;          /* it holds words, not figures: align them left, and let them wrap */
} Table;

/* Starts a row with its name. */
void table_row(Table *table, const char *format, ...) PRINTF_LIKE(2, 3);
/* Both add an entry to the last row. */
void table_add(Table *table, Tone tone, const char *text);
void table_addf(Table *table, const char *format, ...) PRINTF_LIKE(2, 3);
/* An empty entry where a row is short. */
const TableEntry *table_entry(const Table *table, size_t row, size_t column);
size_t table_column_width(const Table *table, size_t column);
/*
 * Adds the rows of `more` under a heading, which may be "", and empties it. An empty table takes
 * its header too. False, with nothing changed, when the headers differ.
 */
bool table_append(Table *table, const char *heading, Table *more);
/* A new table whose rows are this one's columns. */
Table table_transposed(const Table *table);

#endif
