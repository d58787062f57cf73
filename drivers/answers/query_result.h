/*
 * A statement's result or a table's rows, in bounded memory: sums that do not depend on the order
 * of the rows, and a few of the rows themselves. The sums are for each column, and for pairs of
 * columns, so that any column can be left out of a comparison later.
 */
#ifndef PARTBENCH_ANSWERS_QUERY_RESULT_H
#define PARTBENCH_ANSWERS_QUERY_RESULT_H

#include "answers/sql_clauses.h"

/* Each column is paired with this many of the first, which shows a value that is in another row. */
#define RESULT_PAIRED_COLUMNS 8
#define RESULT_KEPT_ROWS 1000

typedef enum { COLUMN_EXACT, COLUMN_NUMERIC, COLUMN_FLOAT8, COLUMN_FLOAT4 } ColumnKind;

/* Starts as {0}. */
typedef struct {
    char *tag;      /* such as "UPDATE 1"; NULL for a table or an error */
    char *sqlstate; /* NULL unless it is an error */
    char *message;
    bool has_rows; /* as opposed to only a tag */
    int64_t rows;
    List columns; /* their names */
    ColumnKind *kinds;
    RowOrder order;
    uint64_t *sums;
    char **kept; /* row after row, with NULL for a null */
    size_t kept_values;
    int64_t kept_rows;
    int64_t offered_rows; /* to be kept, whether there was room or not */
    /* While rows are added: the last row's keys, and the sums where its ties and the first's end.
     */
    uint64_t last_keys;
    uint64_t *before_last;
    uint64_t *after_first;
} QueryResult;

/* First the columns, then the order if there is one, then each row, and then query_result_finish().
 */
void query_result_add_column(QueryResult *result, const char *name, uint32_t type_oid);
/* If `room` is not NULL, the row is kept as long as it has that many bytes, which it takes off. */
void query_result_add_row(QueryResult *result, const char *const *values, int64_t *room);
/* Takes the rows that LIMIT or OFFSET was free to choose out of the sums. */
void query_result_finish(QueryResult *result);
/* The rows that it returned or changed, by its tag. */
int64_t query_result_count(const QueryResult *result);
/* For people, when no kept row shows a difference in a column. There must be a row. */
uint32_t query_result_checksum(const QueryResult *result, size_t column);

typedef enum {
    DIFFERENCE_NONE,
    DIFFERENCE_ERROR,
    DIFFERENCE_COUNT, /* of rows or columns, or the command's tag */
    DIFFERENCE_VALUES,
    DIFFERENCE_ORDER,
} DifferenceKind;

typedef struct {
    DifferenceKind kind;
    const bool *ignored; /* as given; NULL when the columns do not match */
    size_t column;       /* for values and order */
    size_t with;         /* the same, or another if only their values' pairing into rows differs */
} Difference;

/*
 * The first difference outside the columns of `a` that are flagged in `ignored`. The last digits of
 * a float, the order of rows that ORDER BY leaves open, and columns' names and types are none.
 */
Difference query_result_difference(const QueryResult *a, const QueryResult *b, const bool *ignored);

#endif
