/* The functions, tables, columns and variables whose values two correct builds need not share. */
#ifndef PARTBENCH_ANSWERS_VOLATILE_NAMES_H
#define PARTBENCH_ANSWERS_VOLATILE_NAMES_H

#include "base/list.h"
#include "answers/sql_tokens.h"

typedef enum {
    VARIES_NEVER,
    VARIES_WITH_TIME, /* a condition on it, such as `at < now()`, most often still holds alike */
    VARIES_FREELY,    /* by chance, by server, or by the plan */
} Variation;

static inline Variation variation_max(Variation a, Variation b)
{
    return a > b ? a : b;
}

typedef struct {
    char *name;   /* a table, view or routine, or a variable with its colon */
    char *column; /* NULL for all of it */
    Variation variation;
} VolatileName;

/* Starts as {0}. */
typedef struct {
    VolatileName *items;
    size_t count;
    size_t changes;
    List tables; /* all that are known, so that `t_history` is not taken for a partition of `t` */
    bool of_designs; /* so partitions' names and settings vary too */
} VolatileNames;

/* Only ever raises a name's variation. */
void volatile_names_add(VolatileNames *names, const char *name, const char *column,
                        Variation variation);

/* Whether a name in SQL is that of the table, or looks like that of one of its partitions. */
bool volatile_names_is_table(const VolatileNames *names, const char *name, const char *table);
/* Of a table's column, or with NULL of which rows it has. */
Variation volatile_names_get(const VolatileNames *names, const char *table, const char *column);
/* Of the columns with that name, or with NULL of any, in the tables that a statement names. */
Variation volatile_names_column(const VolatileNames *names, SqlSpan statement, const char *column);
/* Of a token of the statement: one of these names, or something that PostgreSQL provides. */
Variation volatile_names_token(const VolatileNames *names, SqlSpan statement,
                               const SqlToken *token);

#endif
