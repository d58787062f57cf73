#include "report/table.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/mem.h"
#include "report/text_width.h"
#include "base/text.h"

/* Formatted entries are names and figures. Longer text comes through table_add(). */
#define LONGEST_FORMATTED 1024

void table_add(Table *table, Tone tone, const char *text)
{
    TableRow *row = &table->rows[table->row_count - 1];
    *MEM_PUSH(row->entries, row->count) = (TableEntry){text_clean(text, false), tone};
    if (row->count > table->column_count)
        table->column_count = row->count;
}

static void add_formatted(Table *table, const char *format, va_list args) PRINTF_LIKE(2, 0);
static void add_formatted(Table *table, const char *format, va_list args)
{
    char text[LONGEST_FORMATTED];
    vsnprintf(text, sizeof text, format, args);
    table_add(table, TONE_PLAIN, text);
}

void table_addf(Table *table, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_formatted(table, format, args);
    va_end(args);
}

void table_row(Table *table, const char *format, ...)
{
    *MEM_PUSH(table->rows, table->row_count) = (TableRow){0};
    va_list args;
    va_start(args, format);
    add_formatted(table, format, args);
    va_end(args);
}

const TableEntry *table_entry(const Table *table, size_t row, size_t column)
{
    static const TableEntry empty = {"", TONE_PLAIN};
    return column < table->rows[row].count ? &table->rows[row].entries[column] : &empty;
}

size_t table_column_width(const Table *table, size_t column)
{
    size_t widest = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        const size_t width =
            table->rows[row].heading ? 0 : text_width(table_entry(table, row, column)->text);
        widest = width > widest ? width : widest;
    }
    return widest;
}

static void copy_row(Table *table, const Table *from, size_t row)
{
    MEM_PUSH(table->rows, table->row_count)->heading = from->rows[row].heading;
    for (size_t column = 0; column < from->rows[row].count; column++)
        table_add(table, table_entry(from, row, column)->tone,
                  table_entry(from, row, column)->text);
}

bool table_append(Table *table, const char *heading, Table *more)
{
    bool same = table->column_count == more->column_count;
    for (size_t i = 0; same && i < table->column_count; i++)
        same = str_equal(table_entry(table, 0, i)->text, table_entry(more, 0, i)->text);
    if (table->row_count > 0 && !same)
        return false;
    if (table->row_count == 0)
        copy_row(table, more, 0);
    if (heading[0] != '\0') {
        MEM_PUSH(table->rows, table->row_count)->heading = true;
        table_add(table, TONE_PLAIN, heading);
    }
    for (size_t row = 1; row < more->row_count; row++)
        copy_row(table, more, row);
    *more = (Table){0};
    return true;
}

Table table_transposed(const Table *table)
{
    Table turned = {.wordy = table->wordy};
    for (size_t across = 0; across < table->column_count; across++) {
        *MEM_PUSH(turned.rows, turned.row_count) = (TableRow){0};
        for (size_t down = 0; down < table->row_count; down++) {
            const TableEntry *entry = table_entry(table, down, across);
            table_add(&turned, entry->tone, entry->text);
        }
    }
    return turned;
}
