/*
 * The file between rows_dump() and rows_load(). It is a series of fields that each end in a NUL,
 * and a list of fields ends with an empty one:
 *
 *   ROWS_FILE_START, and the encoding
 *   a list of sequences, each as its name and the arguments of setval()
 *   a list of tables, each as its name, a list of its columns, and a list of its leaves
 *   for each of those leaves, a list of its rows in COPY's text format
 *   ROWS_FILE_END
 *
 * A materialized view has no leaves here, because COPY cannot fill one.
 */
#ifndef PARTBENCH_DATASET_ROWS_FILE_H
#define PARTBENCH_DATASET_ROWS_FILE_H

#include <stdio.h>

#include "dataset/user_tables.h"

#define ROWS_FILE_START "partbench rows 1"
#define ROWS_FILE_END "end of partbench rows"

typedef struct {
    char *name;
    List columns; /* from rows_file_columns() */
    List leaves;
} DumpedTable;

/* Starts as {0}. */
typedef struct {
    const char *path;
    FILE *file;
    char *field; /* the last that was read */
    size_t room;
    char *encoding;
    Pairs sequences;
    DumpedTable *tables;
    size_t table_count;
} RowsFile;

/* Adds what must agree about a table's columns, sorted. */
void rows_file_columns(const UserTable *table, List *columns);
/* The COPY command for the table's columns in `relation`. `way` is "TO STDOUT" or so. */
char *rows_file_copy_command(const UserTable *table, const char *relation, const char *way);

/* Checks that the file is whole, and reads up to its first row. Close it even if this fails. */
MUST_CHECK bool rows_file_open(RowsFile *file, const char *path, Error *err);
MUST_CHECK bool rows_file_next(RowsFile *file, Error *err);
void rows_file_close(RowsFile *file);

#endif
