/*
 * What the raw files have in common. Each row ends with `row`, its number, which undoes a
 * spreadsheet's sorting, and `end`, a fixed word, without which the line was torn.
 */
#ifndef PARTBENCH_STORE_RAW_H
#define PARTBENCH_STORE_RAW_H

#include "base/list.h"
#include "store/csv.h"

#define STORE_FORMAT_VERSION 2

#define SAMPLE_COLUMNS                                                                             \
    "round,transactions,seconds,tps,deadlocks,serialization_failures,slices,threads,"              \
    "warmup_transactions,loaded_transactions,loaded_seconds,server_cpu_seconds,"                   \
    "driver_cpu_seconds,driver_busiest,wal_bytes,checkpoints,autovacuums,trace,latency,"           \
    "statement_latency"

#define SAMPLE_COLUMNS_FROM_2 "layout,max_ms,planning_ms,errors,retries,late,skipped,unstarted"

typedef enum {
    RAW_MANIFEST,
    RAW_CELLS,
    RAW_SAMPLES,
    RAW_OUTCOMES,
    RAW_EVIDENCE,
    RAW_SERIES, /* from format version 2 */
    RAW_KINDS
} RawKind;

/* The caller's path of that file in a run's folder. */
char *raw_path(const char *folder, RawKind kind);
void raw_add_header(CsvWriter *csv, RawKind kind, int32_t version);
void raw_end_row(CsvWriter *csv, int64_t number);

typedef struct {
    size_t row; /* in the table */
    int64_t number;
} RawRow;

typedef struct {
    CsvTable *table;
    RawRow *rows; /* the whole ones, in the order in which they were written */
    size_t count;
    size_t torn_line; /* 0 when the last line is whole */
} RawFile;

/* Adds what it passed over to `notes`. Call raw_close() after a failure too. */
MUST_CHECK bool raw_open(RawFile *file, const char *folder, RawKind kind, int32_t version,
                         List *notes, Error *err);
void raw_close(RawFile *file);

/* One row of a table, with its fields by name. */
typedef struct {
    const CsvTable *table;
    size_t row;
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

#endif
