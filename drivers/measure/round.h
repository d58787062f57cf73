/*
 * One round of a cell: each build gets the same data, a new server and new backends, and then the
 * builds take turns. A build that fails drops out, and the others go on.
 */
#ifndef PARTBENCH_MEASURE_ROUND_H
#define PARTBENCH_MEASURE_ROUND_H

#include "plan/schedule.h"
#include "measure/arm_round.h"

typedef struct {
    ArmRound *arm;
    Status status; /* STATUS_UNFINISHED unless it has failed */
    char *log;     /* the end of its server's log, if it has */
} Runner;

typedef struct {
    const ComparisonState *course;
    int32_t number;
    Runner *runners; /* only the builds that are still in the cell */
    size_t count;
    Rng rng;
    bool spoiled;    /* a build failed while they took turns, so no figure of this round holds */
    double overhead; /* seconds for each build that a round like this takes to prepare */
} Round;

/* `taking_part` has an item for each member of the fleet. */
void round_init(Round *round, const ComparisonState *course, int32_t number,
                const bool *taking_part);
void round_free(Round *round);

/* These fail only when the whole run must stop: an interrupt, or a machine that refuses. */
MUST_CHECK bool round_prepare(Round *round, Error *err);
MUST_CHECK bool round_measure(Round *round, double seconds, Error *err);
MUST_CHECK bool round_gather_evidence(Round *round, Error *err);

/* The status that stands for a failure which is not a lost connection's. */
Status round_status_for(const Error *failure);

#endif
