/*
 * Table definitions from schemas/. They are written for psql, in the part of its language that we
 * run ourselves: :variables, \if, \else, \endif, \ir and \gexec. A statement ends with the line
 * that ends in a semicolon or in \gexec.
 */
#ifndef PARTBENCH_DATASET_SCHEMA_H
#define PARTBENCH_DATASET_SCHEMA_H

#include "base/list.h"

typedef struct {
    char *sql;
    bool generates; /* \gexec: each field of its result is a statement to run */
} SchemaStatement;

typedef struct {
    SchemaStatement *statements;
    size_t count;
    char *keys_query; /* from "--# keys:": one key for each partition in use. NULL without one */
    bool disjoint;    /* from "--# bounds: disjoint": its partitions are known not to overlap */
} Schema;

/* Leaves plain SQL, with no variables, conditions or -- comments. */
MUST_CHECK bool schema_load(Schema *schema, const char *path, const Pairs *variables, Error *err);
/* The psql file that builds the same tables. */
char *schema_as_psql(const Schema *schema);
/* A copy of `sql` with :name replaced, except inside quotes and comments, as psql does.
 */
char *schema_substitute(const char *sql, const Pairs *variables);

#endif
