/* The servers of a run, one for each build, and the tables that each has ready. */
#ifndef PARTBENCH_MEASURE_RUN_STATE_H
#define PARTBENCH_MEASURE_RUN_STATE_H

#include "server/server.h"
#include "plan/inputs.h"

/* One spec's tables on one build. */
typedef struct {
    bool wanted;
    Snapshot snapshot;
    Error *failure; /* NULL unless this build could not make them */
} Dataset;

typedef struct {
    const BuildChoice *choice;
    Server *server;
    Pairs settings;       /* all that it is started with, but for a cell's own */
    ServerSettings found; /* what it made of them */
    Dataset *stocks;      /* one for each spec */
} BuildState;

typedef struct {
    Inputs *inputs;
    Scratch *scratch;
    BuildState *members;
    size_t count;
    char *pgbench; /* for --driver pgbench: one program for all builds */
    char *pgbench_version;
    int64_t memory_limit; /* for each server; 0 for none */
} RunState;

/* Finds every build and proves that it starts with its settings. Close it after a failure too. */
MUST_CHECK bool run_state_open(RunState *fleet, Inputs *inputs, Error *err);
void run_state_close(RunState *fleet);

#endif
