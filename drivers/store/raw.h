/*
 * What the raw files have in common. Each row ends with `check`, a digest that shows any change to
 * it; `row`, its number, which undoes a spreadsheet's sorting and shows rows that were lost or
 * doubled; and `end`, a fixed word, without which the line was torn. Rows that were cut off a
 * file's end show against the manifest's count of them.
 */
#ifndef PARTBENCH_STORE_RAW_H
#define PARTBENCH_STORE_RAW_H

#include "base/list.h"
#include "store/csv.h"

#define STORE_FORMAT_VERSION 3
#define STORE_FIRST_CHECKED_VERSION 3

typedef enum {
    RAW_MANIFEST,
    RAW_CELLS,
    RAW_SAMPLES,
    RAW_OUTCOMES,
    RAW_EVIDENCE,
    RAW_SERIES, /* from format version 2 */
    RAW_KINDS
} RawKind;

/* What a run's manifest says of its files. */
typedef struct {
    const char *folder;
    int32_t version;    /* of their format */
    const char *run_id; /* or "". It is part of each check, so another run's rows do not pass */
    int64_t counted[RAW_KINDS]; /* each has at least these rows, and after a kill some more */
} RawFolder;

const char *raw_name(RawKind kind);
char *raw_path(const char *folder, RawKind kind);
/* With its line's end. */
char *raw_header(RawKind kind, int32_t version);
/*
 * Adds the lines of `rows`, which hold only the key and the entry, to `out`, and ends each with its
 * check and its number. *last is the number of the row before them, and then of their last.
 */
MUST_CHECK bool raw_end_rows(const RawFolder *run, RawKind kind, const CsvWriter *rows,
                             int64_t *last, Text *out, Error *err);

typedef struct {
    size_t row; /* in the table */
    int64_t number;
} RawRow;

typedef struct {
    RawKind kind;
    CsvTable *table;
    bool checked; /* false in earlier formats, and once a user has removed that column */
    RawRow *rows; /* the whole ones, in the order in which they were written */
    size_t count;
    int64_t lost;     /* rows that were written, and are not there */
    size_t torn_line; /* 0 when the last line is whole */
} RawFile;

/* Fails at a row that was changed or doubled. What lost rows mean is for the caller to judge. */
MUST_CHECK bool raw_open(RawFile *file, const RawFolder *run, RawKind kind, Error *err);
/* Adds its rows for raw_end_rows(). A column that it lacks is left empty. */
void raw_copy_rows(const RawFile *file, CsvWriter *rows);

#endif
