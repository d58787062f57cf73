/* What one collection of answers holds: each statement that ran, and the tables afterwards. */
#ifndef PARTBENCH_ANSWERS_TRANSCRIPT_H
#define PARTBENCH_ANSWERS_TRANSCRIPT_H

#include "answers/query_result.h"

/* One run of one of the program's SQL commands. */
typedef struct {
    int64_t transaction; /* from 0 */
    size_t statement;
    Pairs values;         /* of its variables */
    uint64_t rows_digest; /* of what it sent for a COPY FROM STDIN */
    QueryResult *results; /* one for each part between \; and none in a pipeline that had failed */
    size_t result_count;
} Execution;

/* The rows that it keeps are those that the transactions wrote. */
typedef struct {
    char *name; /* as in pg_class */
    char *label;
    bool is_view;
    QueryResult rows;
} TableRows;

typedef enum {
    DEFINITION_ROUTINE = 'f',
    DEFINITION_VIEW = 'v',
    DEFINITION_TRIGGER = 't', /* its name is its table's, and its text is its function's */
    DEFINITION_DEFAULT = 'd', /* its name is its table's */
    DEFINITION_CASCADE = 'k', /* its name is the referenced table's, and its column the other's */
} DefinitionKind;

/* SQL in the database that a statement may run without showing it. */
typedef struct {
    DefinitionKind kind;
    char *name;
    char *column; /* of a default */
    char *text;
} Definition;

/* Starts as {0}. */
typedef struct {
    List statements; /* as written */
    int64_t transactions;
    bool stopped; /* by an error, in the last of them */
    Execution *executions;
    size_t execution_count;
    bool has_tables; /* false when no transaction id was used */
    TableRows *tables;
    size_t table_count;
    Definition *definitions;
    size_t definition_count;
} Transcript;

#endif
