/* The clauses of one SQL statement, and what they promise about the order of its rows. */
#ifndef PARTBENCH_ANSWERS_SQL_CLAUSES_H
#define PARTBENCH_ANSWERS_SQL_CLAUSES_H

#include <stdint.h>

#include "base/list.h"
#include "answers/sql_tokens.h"

/* A clause that is not there is an empty span. None includes its keywords, except `limit`. */
typedef struct {
    const SqlToken *verb; /* after any WITH */
    SqlSpan with;
    SqlSpan body;   /* from the verb up to RETURNING or ORDER BY */
    SqlSpan output; /* the list of SELECT or RETURNING */
    SqlSpan order;
    SqlSpan limit; /* LIMIT, OFFSET and FETCH, unless that is only OFFSET 0 or LIMIT ALL */
} SqlClauses;

SqlClauses sql_clauses(SqlSpan statement);

/* The last part of the name that follows a verb. */
const SqlToken *sql_target(const SqlToken *verb);

/* Whether an item of an output list is * or table.*. */
bool sql_is_star(SqlSpan item);
/* The item that gives one of a result's `count` columns: empty if it is a star or is unknown. */
SqlSpan sql_output_item(SqlSpan output, size_t column, size_t count);

/* What a statement says about which rows come, and in what order. */
typedef struct {
    size_t *keys; /* the columns that ORDER BY begins with */
    size_t key_count;
    bool cut_at_start; /* so rows that tie with the first may be any of their kind */
    bool cut_at_end;   /* likewise with the last, unless there are fewer than `most` */
    int64_t most;      /* 0 when unknown */
} RowOrder;

/* `columns` has the names of the result's columns. */
RowOrder sql_row_order(SqlSpan statement, const List *columns);

#endif
