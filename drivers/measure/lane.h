/* One build's part in one round: its server, its clients, and what they have done so far. */
#ifndef PARTBENCH_MEASURE_LANE_H
#define PARTBENCH_MEASURE_LANE_H

#include "load/team.h"
#include "plan/placement.h"
#include "measure/fleet.h"
#include "server/guard.h"
#include "store/sample.h"

/* What the lanes of a cell share. */
typedef struct {
    Fleet *fleet;
    const Job *job;
    const char *folder; /* the run's */
    Program *program;
    Placement placement;
    Crew *crew;
    int64_t timeout;
} Course;

typedef struct {
    const Course *course;
    const Member *member;
    const Stock *stock;
    uint64_t seed; /* the same for every build in a round, and so are the keys */
    Guard guard;
    PGconn *monitor; /* an extra connection, for questions about the others */
    Team *team;
    int64_t committed; /* since the data was restored, timed or not */
    double latency;    /* seconds for a transaction, from the warm-up */
    ServerWork work_before;
    int64_t cpu_before;
    Sample sample;
    Latencies latencies;
    Facts evidence;
    Error failure; /* of kind ERROR_NONE while all is well */
} Lane;

Lane *lane_new(const Course *course, const Member *member, int32_t round, uint64_t seed);
/* Also stops its server. */
void lane_free(Lane *lane);

/* These are a round's steps, in order. Any thread may take the first. */
MUST_CHECK bool lane_restore(Lane *lane, Error *err);
MUST_CHECK bool lane_launch(Lane *lane, Error *err);
MUST_CHECK bool lane_await(Lane *lane, Error *err);
MUST_CHECK bool lane_connect(Lane *lane, Error *err);
MUST_CHECK bool lane_open_sample(Lane *lane, Error *err);
void lane_join(Lane *lane, Party *party);
/* Takes in what its party did in a relay, as one point of the round's trace. */
MUST_CHECK bool lane_add_slices(Lane *lane, const Party *party, int32_t slices, Error *err);
MUST_CHECK bool lane_close_sample(Lane *lane, Error *err);

/* The process that serves one of its clients. */
pid_t lane_backend(const Lane *lane, int32_t client);
/* Any shift, under the memory limit. */
MUST_CHECK bool lane_work(Lane *lane, const Shift *shift, ShiftTotals *totals, Error *err);

#endif
