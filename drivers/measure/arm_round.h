/* One build's part in one round: its server, its clients, and what they have done so far. */
#ifndef PARTBENCH_MEASURE_ARM_ROUND_H
#define PARTBENCH_MEASURE_ARM_ROUND_H

#include "load/client_set.h"
#include "plan/placement.h"
#include "measure/run_state.h"
#include "server/memory_limit.h"
#include "store/sample.h"

/* What the arms of a cell share. */
typedef struct {
    RunState *fleet;
    const Job *job;
    const char *folder; /* the run's */
    Program *program;
    Placement placement;
    ThreadPool *pool;
    int64_t timeout;
} ComparisonState;

typedef struct {
    const ComparisonState *course;
    const BuildState *member;
    const Dataset *stock;
    uint64_t seed; /* the same for every build in a round, and so are the keys */
    MemoryLimit guard;
    PGconn *monitor; /* an extra connection, for questions about the others */
    ClientSet *client_set;
    int64_t committed; /* since the data was restored, timed or not */
    double latency;    /* seconds for a transaction, from the warm-up */
    ServerWork work_before;
    int64_t cpu_before;
    Sample sample;
    Latencies latencies;
    Facts evidence;
    Error failure; /* of kind ERROR_NONE while all is well */
} ArmRound;

ArmRound *arm_round_new(const ComparisonState *course, const BuildState *member, int32_t round,
                        uint64_t seed);
/* Also stops its server. */
void arm_round_free(ArmRound *arm);

/* These are a round's steps, in order. Any thread may take the first. */
MUST_CHECK bool arm_round_restore(ArmRound *arm, Error *err);
MUST_CHECK bool arm_round_launch(ArmRound *arm, Error *err);
MUST_CHECK bool arm_round_await(ArmRound *arm, Error *err);
MUST_CHECK bool arm_round_connect(ArmRound *arm, Error *err);
MUST_CHECK bool arm_round_open_sample(ArmRound *arm, Error *err);
void arm_round_join(ArmRound *arm, ArmLoad *load);
/* Takes in what its party did in a relay, as one point of the round's trace. */
MUST_CHECK bool arm_round_add_slices(ArmRound *arm, const ArmLoad *load, int32_t slices,
                                     Error *err);
MUST_CHECK bool arm_round_close_sample(ArmRound *arm, Error *err);

/* The process that serves one of its clients. */
pid_t arm_round_backend(const ArmRound *arm, int32_t client);
/* Any phase, under the memory limit. */
MUST_CHECK bool arm_round_work(ArmRound *arm, const Phase *phase, PhaseTotals *totals, Error *err);

#endif
