/* A column of a raw file, and the writer, the reader and the sum that walk a table of them. */
#ifndef PARTBENCH_STORE_COLUMN_H
#define PARTBENCH_STORE_COLUMN_H

#include "store/csv.h"

/* So that sums over any number of rounds stay in range. */
#define COLUMN_MOST_COUNT INT64_C(1000000000000)

/* One row of a table, with its fields by name. */
typedef struct {
    const CsvTable *table;
    size_t row;
    int32_t version; /* of the format in which the run began */
} Row;

const char *row_text(Row row, const char *name);
/* Fails unless it is in least..most. */
MUST_CHECK bool row_int(Row row, const char *name, int64_t least, int64_t most, int64_t *value,
                        Error *err);
MUST_CHECK bool row_int32(Row row, const char *name, int32_t least, int32_t *value, Error *err);
/* Fails if it is negative. An empty field gives NAN. */
MUST_CHECK bool row_real(Row row, const char *name, double *value, Error *err);

/* For `return ROW_FAIL(...)`: an ERROR_INPUT that names the row's file and line. */
#define ROW_FAIL(at, err, hint, ...)                                                               \
    (error_set(err, ERROR_INPUT, __VA_ARGS__), error_hint(err, "%s", hint),                        \
     csv_blame((at).table, (at).row, err), false)
#define RESTORE_HINT "Restore the file from the original run."

typedef enum {
    COLUMN_TEXT,  /* char *. It comes back letter for letter */
    COLUMN_INT32, /* int32_t */
    COLUMN_COUNT, /* int64_t */
    COLUMN_REAL,  /* double. Below 0, as after a counter was reset, it is written as not measured */
    COLUMN_FLAG,  /* bool, as 0 or 1 */
    COLUMN_OTHER, /* it has both functions of its own */
} ColumnType;

/* Of a count or a real number, over an arm's rounds. What was not measured is left out. */
typedef enum { SUM_NONE, SUM_TOTAL, SUM_MAXIMUM } ColumnSum;

/* An entry is the struct that one row is written from, and read into. */
typedef struct {
    const char *name;
    ColumnType type;
    ColumnSum sum;
    size_t field;      /* its offset in the entry */
    int32_t since;     /* the format that added it. A run that began earlier may leave it empty */
    int32_t least;     /* of a whole number */
    int32_t digits;    /* of a real number, if not ten */
    bool zero_is_none; /* 0 stands for "not measured", and is written as empty */
    /* Where they are set, they take the place of the type's. */
    void (*write)(CsvWriter *csv, const void *entry);
    bool (*read)(Row row, const char *name, void *entry, Error *err);
} Column;

typedef struct {
    const Column *items;
    size_t count;
} Columns;

void columns_write(const Columns *columns, const void *entry, CsvWriter *csv);
MUST_CHECK bool columns_read(const Columns *columns, Row row, void *entry, Error *err);
/* Adds `entry` to `sum`, in the columns that have a sum. */
void columns_add(const Columns *columns, void *sum, const void *entry);

#endif
