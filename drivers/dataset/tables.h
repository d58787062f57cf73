/* Builds a spec's tables in a database, checks them, and vacuums them as its preparation says. */
#ifndef PARTBENCH_DATASET_TABLES_H
#define PARTBENCH_DATASET_TABLES_H

#include "dataset/tables_job.h"

/* A fact's name is one of these and a setting's, for each that the setup stored. */
#define TABLES_SYSTEM_SETTING "system "     /* by ALTER SYSTEM */
#define TABLES_DATABASE_SETTING "database " /* by ALTER DATABASE or ALTER ROLE */
/* These and a number name the facts that are sentences for the user. */
#define TABLES_CHANGE "change "     /* what PostgreSQL demanded of a design */
#define TABLES_GIVEN_UP "given up " /* a guarantee that the design lost, in a few words */
/* And these name a fact each. */
#define TABLES_UNTIDY "untidy"             /* a table left with dead rows or old statistics */
#define TABLES_TEXT_INDEXES "text_indexes" /* how many have the database's collation */
#define TABLES_AFTER_DESIGN "after design" /* the SQL that analysed it */

/* Those that the setup stored with ALTER SYSTEM, with the user's own over them. */
Pairs tables_autovacuum_settings(const Pairs *facts, const Pairs *chosen);

/*
 * Adds to `facts`: database (where the tables are), partitions (of the largest table), relations
 * (tables and indexes), bytes, keys (between spaces) if the schema names them, those of
 * rows_digest() unless the rows cannot vary, scale (the rows of any pgbench_branches), and those
 * above.
 */
MUST_CHECK bool tables_build(const TablesJob *job, const Pairs *endpoint, Pairs *facts, Error *err);
/* Makes a design from the tables of its base, whose facts are in `facts`. Adds its SQL to `ddl`. */
MUST_CHECK bool tables_redesign(const TablesJob *job, const Pairs *endpoint, Pairs *facts,
                                Text *ddl, Error *err);
/* Replaces the rows of built tables by those that rows_dump() wrote, and updates their facts. */
MUST_CHECK bool tables_reload(const TablesJob *job, const Pairs *endpoint, const char *rows,
                              Pairs *facts, Error *err);

#endif
