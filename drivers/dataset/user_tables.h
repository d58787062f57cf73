/*
 * The tables that hold a database's own rows. A partitioned table is one table with its root's
 * name and columns. Its rows are read leaf by leaf, a few to a transaction: a query on the root
 * locks every partition and index at once, and takes release 11 quadratic time to plan.
 */
#ifndef PARTBENCH_DATASET_USER_TABLES_H
#define PARTBENCH_DATASET_USER_TABLES_H

#include "server/conn.h"

#define LEAVES_PER_TRANSACTION 100

/* SQL that quotes a name whatever it is. quote_ident() goes by keywords, which vary by release. */
#define SQL_QUOTED(name) "'\"' || replace(" name ", '\"', '\"\"') || '\"'"
/* These two are for pg_class joined to its pg_namespace. */
#define SQL_RELATION_NAME "(" SQL_QUOTED("nspname") " || '.' || " SQL_QUOTED("relname") ")"
#define SQL_IS_USER_RELATION                                                                       \
    "pg_class.oid >= 16384 AND relpersistence <> 't' AND nspname <> 'information_schema' AND "     \
    "pg_class.oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e' AND "                    \
    "                     classid = 'pg_class'::regclass)"

typedef struct {
    char *name; /* quoted */
    char *type; /* its name in pg_type, and any modifier */
    bool generated;
} UserColumn;

typedef struct {
    char *name;      /* quoted, with its schema */
    char *bare_name; /* as in pg_class */
    char *label;     /* for people */
    bool is_view;    /* a materialized one */
    int64_t oid;
    UserColumn *columns;
    size_t column_count;
    List leaves;  /* quoted and sorted; the table itself unless it is partitioned */
    List members; /* the OIDs of the table and of its partitions at any depth */
} UserTable;

/* Starts as {0}. */
typedef struct {
    UserTable *items;
    size_t count;
} UserTables;

/*
 * In the order of their names. Leaves out foreign, temporary and extensions' tables, materialized
 * views that are not populated, and tables that the user may not read in full.
 */
MUST_CHECK bool user_tables_find(PGconn *conn, int64_t patience, UserTables *tables, Error *err);

/*
 * Adds the settings under which every release prints a value alike and scans a table from its
 * first row to its last. Floats are rounded to 15 digits.
 */
void user_tables_settings(PGconn *conn, Pairs *settings);
/* Changes the session's settings, and adds what they were to `before`. */
MUST_CHECK bool user_tables_set(PGconn *conn, const Pairs *settings, int64_t patience,
                                Pairs *before, Error *err);
/* Puts them back and frees `before`. Gives false if not `ok`, and then leaves the error alone. */
MUST_CHECK bool user_tables_reset(PGconn *conn, Pairs *before, int64_t patience, bool ok,
                                  Error *err);

#endif
