/* --partition-by: one way to partition a table of the user's setup. */
#ifndef PARTBENCH_DATASET_DESIGN_H
#define PARTBENCH_DATASET_DESIGN_H

#include "base/text.h"
#include "server/conn.h"

#define DESIGN_INTERVALS "hour day week month quarter year"
/* The scheme of the design that leaves the tables as they are. */
#define DESIGN_AS_IS "as-is"

/* As typed, with any quotes. */
typedef struct {
    char *table;
    char *column;
} PartitionKey;

typedef struct {
    const char *name;         /* as a cell has it for its scheme, such as "range by day" */
    const PartitionKey *keys; /* one for each table. The first table's bounds serve for all */
    size_t key_count;
    const char *scheme;
    const char *interval; /* of a range of time, or NULL */
    int32_t parts;        /* 0 for the plain table, made again in the same way */
    bool unlogged;
} Design;

/* Splits TABLE:COLUMN. */
MUST_CHECK bool design_read_key(const char *typed, PartitionKey *key, Error *err);

/* What a setup has for a key. */
typedef struct {
    char *table;        /* its one name */
    int32_t partitions; /* as it is */
    /* For each of the intervals that were asked about. NULL if the column holds no times. */
    int32_t *counts;
} KeySurvey;

MUST_CHECK bool design_survey_key(PGconn *conn, const PartitionKey *key, const List *intervals,
                                  int64_t patience, KeySurvey *survey, Error *err);

/* How a design differs from the user's table. Starts as {0}. */
typedef struct {
    List sentences; /* one for each change */
    List given_up;  /* a few words for each guarantee that those changes lose, such as "unique (id)"
                     */
} DesignChanges;

/*
 * Adds SQL for each table, whose last statement gives a row for each step. Its first column is a
 * statement to run, or else its second is a sentence on a change, and its third any guarantee given
 * up. Each needs the steps of the one before to have run.
 */
MUST_CHECK bool design_queries(const Design *design, List *queries, Error *err);
/* Runs those steps. Adds them to `ddl`, and what they change to `changes`. */
MUST_CHECK bool design_apply(PGconn *conn, const char *query, int64_t patience, Text *ddl,
                             DesignChanges *changes, Error *err);
/* The psql text that finds the steps and runs them. */
char *design_as_psql(const char *query);

#endif
