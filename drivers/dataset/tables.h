/* Builds a spec's tables in a database, checks them, and leaves them vacuumed and analysed. */
#ifndef PARTBENCH_DATASET_TABLES_H
#define PARTBENCH_DATASET_TABLES_H

#include "dataset/spec.h"
#include "server/scratch.h"

typedef struct {
    const DatasetSpec *spec;
    const char *psql;   /* for a setup file */
    const char *bindir; /* the build's, for a setup's shell commands; "" for none */
    Scratch *scratch;
    /* Called now and then with the share that is done, 0..1. */
    void (*report)(void *context, double share);
    void *context;
    int64_t patience; /* ns for one statement of a schema, or for a whole setup file */
} TablesJob;

/* A fact's name is one of these and a setting's, for each that the setup stored. */
#define TABLES_SYSTEM_SETTING "system "     /* by ALTER SYSTEM */
#define TABLES_DATABASE_SETTING "database " /* by ALTER DATABASE or ALTER ROLE */

/*
 * Adds to `facts`: database (where the tables are), partitions (of the largest table), relations
 * (tables and indexes), bytes, keys (between spaces) if the schema names them, those of
 * rows_digest() unless the rows cannot vary, and those below.
 */
MUST_CHECK bool tables_build(const TablesJob *job, const Pairs *endpoint, Pairs *facts, Error *err);
/* Replaces the rows of built tables by those that rows_dump() wrote, and updates their facts. */
MUST_CHECK bool tables_reload(const TablesJob *job, const Pairs *endpoint, const char *rows,
                              Pairs *facts, Error *err);

#endif
