/* --partition-by: one way to partition a table of the user's setup. */
#ifndef PARTBENCH_DATASET_DESIGN_H
#define PARTBENCH_DATASET_DESIGN_H

#include "base/text.h"
#include "server/conn.h"

typedef struct {
    const char *target; /* TABLE:COLUMN */
    const char *scheme;
    int32_t parts; /* 0 for the plain table, made again in the same way */
    bool unlogged;
} Design;

/*
 * The caller's SQL, whose last statement gives a row for each step. Its first column is a statement
 * to run, or else its second is a sentence on what PostgreSQL demanded.
 */
MUST_CHECK char *design_query(const Design *design, Error *err);
/* Runs those steps. Adds them to `ddl`, and the sentences to `changes`. */
MUST_CHECK bool design_apply(PGconn *conn, const char *query, int64_t patience, Text *ddl,
                             List *changes, Error *err);
/* The caller's psql text that finds the steps and runs them. */
char *design_as_psql(const char *query);

#endif
