/* The servers of a run, one for each build, and the tables that each has ready. */
#ifndef PARTBENCH_MEASURE_FLEET_H
#define PARTBENCH_MEASURE_FLEET_H

#include "server/server.h"
#include "plan/inputs.h"

/* One recipe's tables on one build. */
typedef struct {
    bool wanted;
    Snapshot snapshot;
    Error *failure; /* NULL unless this build could not make them */
} Stock;

typedef struct {
    const Entrant *entrant;
    Server *server;
    Pairs settings;       /* all that it is started with, but for a cell's own */
    ServerSettings found; /* what it made of them */
    Stock *stocks;        /* one for each recipe */
} Member;

typedef struct {
    Inputs *inputs;
    Scratch *scratch;
    Member *members;
    size_t count;
    char *pgbench; /* for --driver pgbench: one program for all builds */
    char *pgbench_version;
    int64_t memory_limit; /* for each server; 0 for none */
} Fleet;

/* Finds every build and proves that it starts with its settings. Close it after a failure too. */
MUST_CHECK bool fleet_open(Fleet *fleet, Inputs *inputs, Error *err);
void fleet_close(Fleet *fleet);

#endif
