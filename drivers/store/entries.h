/* What a row of each raw file holds, and the table of that file's columns after its key. */
#ifndef PARTBENCH_STORE_ENTRIES_H
#define PARTBENCH_STORE_ENTRIES_H

#include "store/column.h"
#include "store/sample.h"

typedef struct {
    const Cell *cell;           /* the key */
    int32_t shard;              /* from 1 */
    int32_t comparison;         /* from 1 */
    const char *measured_under; /* the scheme whose plain table stands for this one, or NULL */
} PlannedCell;

typedef struct {
    Sample sample;
    const Latencies *latencies; /* to write, or NULL */
    Latencies *all_rounds;      /* that reading adds to */
    Histogram *own;             /* that reading fills */
} SampleEntry;

typedef struct {
    Status status;
    char *message;
    char *log;
} Outcome;

/*
 * The manifest's values must come back letter for letter: 17.10 is not 17.1. Evidence is mostly
 * numbers, which a spreadsheet should see as such.
 */
extern const Columns manifest_columns; /* of a Fact */
extern const Columns evidence_columns; /* of a Fact */
extern const Columns cell_columns;     /* of a PlannedCell */
extern const Columns sample_columns;   /* of a SampleEntry */
extern const Columns series_columns;   /* of a SeriesPoint */
extern const Columns outcome_columns;  /* of an Outcome */

/* Whether the reader would take its round, transactions and seconds. */
bool sample_is_possible(const Sample *sample);
/* Fills in `sample`, and adds to `latencies`. */
MUST_CHECK bool sample_read(Row row, Sample *sample, Latencies *latencies, Error *err);
/* Of one or more. Only the fields whose columns have a sum mean anything. */
Sample samples_sum(const Sample *samples, size_t count);

#endif
