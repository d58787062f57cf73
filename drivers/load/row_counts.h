/* Counts what each statement finds, so that a load which does no work can be told. */
#ifndef PARTBENCH_LOAD_ROW_COUNTS_H
#define PARTBENCH_LOAD_ROW_COUNTS_H

#include <libpq-fe.h>
#include <stdbool.h>
#include <stdint.h>

/* What a statement gave. An aggregate of no rows gives one row, which starts with 0 or NULL. */
typedef enum { FOUND_ROWS, FOUND_NOTHING, FOUND_ZERO, FOUND_NULL, FOUND_KINDS } Found;

#define ROW_COUNTS_EARLY_RUNS 20

/* Of one statement's results that have a count of rows, since the clients connected. */
typedef struct {
    int64_t runs;
    int64_t all[FOUND_KINDS];
    int64_t timed[FOUND_KINDS];
    int64_t early[FOUND_KINDS];  /* in each thread's first runs */
    int64_t latest[FOUND_KINDS]; /* since each thread's last FOUND_ROWS */
    int64_t rows;                /* returned or changed */
    int64_t undone;              /* of all statements' rows, in tries that failed at this one */
} RowCounts;

/* `rows` is the count in the result's tag. */
void row_counts_note(RowCounts *counts, const PGresult *result, int64_t rows, bool timed);
void row_counts_add(RowCounts *sum, const RowCounts *counts);

#endif
