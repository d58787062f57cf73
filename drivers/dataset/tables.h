/* Builds a spec's tables in a database, checks them, and leaves them vacuumed and analysed. */
#ifndef PARTBENCH_DATASET_TABLES_H
#define PARTBENCH_DATASET_TABLES_H

#include "dataset/spec.h"
#include "server/scratch.h"

typedef struct {
    const DatasetSpec *spec;
    const char *psql; /* for a setup file */
    Scratch *scratch;
    /* Called now and then with the share that is done, 0..1. */
    void (*report)(void *context, double share);
    void *context;
    int64_t patience; /* ns for one statement of a schema, or for a whole setup file */
} TablesJob;

/*
 * Adds to `facts`: database (where the tables are), partitions (of the largest table), relations
 * (tables and indexes), bytes, and keys (between spaces) if the schema names them.
 */
MUST_CHECK bool tables_build(const TablesJob *job, const Pairs *endpoint, Pairs *facts, Error *err);

#endif
