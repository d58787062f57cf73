/* What it takes to build one spec's tables. */
#ifndef PARTBENCH_DATASET_TABLES_JOB_H
#define PARTBENCH_DATASET_TABLES_JOB_H

#include "dataset/spec.h"
#include "server/scratch.h"

/* So that random() gives the same rows whatever the partition count, setting or variable. */
#define TABLES_SET_SEED "SELECT setseed(0.5)"

/* Starts the name of each fact that is a warning for the user. */
#define TABLES_WARNING "warning "

typedef struct {
    const DatasetSpec *spec;
    const char *psql;      /* for a setup file */
    const char *bindir;    /* the build's, for a setup's shell commands; "" on a running server */
    const Pairs *settings; /* the user's, as far as they shape the tables */
    Scratch *scratch;
    /* Called now and then with the share that is done, 0..1. */
    void (*report)(void *context, double share);
    void *context;
    int64_t patience; /* ns for one statement of a schema, or for a whole setup file */
} TablesJob;

#endif
