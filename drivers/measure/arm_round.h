/* One arm in one round: its server, its clients, and what they have done so far. */
#ifndef PARTBENCH_MEASURE_ARM_ROUND_H
#define PARTBENCH_MEASURE_ARM_ROUND_H

#include "diagnose/round_trip.h"
#include "diagnose/target.h"
#include "measure/arm_state.h"
#include "measure/pause.h"
#include "plan/placement.h"
#include "server/memory_limit.h"
#include "server/usage.h"

/* What the arms of a round share. */
typedef struct {
    const struct TurnOps *ops; /* of turn.h */
    double lead; /* seconds of untimed load before a turn, for a server that is alone */
    const Config *config;
    const char *folder; /* the run's */
    Scratch *scratch;
    Journal *journal;
    const Action *alongside; /* NULL for none */
    const char *pgbench;     /* its path and version, under --driver pgbench */
    const char *pgbench_version;
    MemoryLimit memory; /* without a server */
    ThreadPool *pool;
    const Placement *placement;
    PauseWatch *pause;
    int32_t number;
    uint64_t seed;         /* and so the keys */
    uint64_t address_seed; /* of its servers' memory, or 0 to leave each to chance */
    uint64_t layout;       /* each build takes this modulo its count of code layouts */
} RoundSetup;

typedef struct {
    RoundSetup setup;
    const ArmState *state;
    Target target; /* its clients and its observer are NULL until they have connected */
    MemoryLimit memory;
    int64_t committed;   /* since the data was restored, timed or not */
    int32_t sharers;     /* arms that are up on its server, itself included */
    int64_t once_only;   /* ns of its start that no later round will need */
    double latency;      /* seconds for a transaction, from the warm-up */
    double longest_turn; /* seconds for which its load may run in one round, or INFINITY */
    double *missed;     /* by script: the share of a sweep that the warm-up left out. May be NULL */
    ServerUsage usage;  /* before the slices, and then during them */
    double naptime;     /* autovacuum's, in seconds; INFINITY when it is off */
    double blocks_read; /* before the slices */
    RoundTrips round_trips;
    Sample sample;
    Latencies latencies;
    Facts evidence;       /* saved only from its first round */
    Facts round_evidence; /* saved from every round */
    List warnings;
    Status status; /* STATUS_UNFINISHED unless it has failed */
    Error failure;
    char *log; /* the end of its server's, if it has failed */
} ArmRound;

/* A step of one arm, whose failure is that arm's. */
typedef bool ArmStep(ArmRound *arm, Error *err);

ArmRound *arm_round_new(const RoundSetup *setup, const ArmState *state);
/* Stops its server and its clients, and keeps what they gave. */
void arm_round_stop(ArmRound *arm);

/* These are a round's steps, in order. Any thread may take the first. */
MUST_CHECK bool arm_round_restore(ArmRound *arm, Error *err);
MUST_CHECK bool arm_round_launch(ArmRound *arm, Error *err);
MUST_CHECK bool arm_round_await(ArmRound *arm, Error *err);
MUST_CHECK bool arm_round_connect(ArmRound *arm, Error *err);
MUST_CHECK bool arm_round_open_sample(ArmRound *arm, Error *err);
/* Takes in load between the opening and closing of the sample, by which its costs are divided. */
void arm_round_add_load(ArmRound *arm, const PhaseTotals *totals);
/* Takes in some of its slices, as one point of the round's trace unless they bring their own. */
void arm_round_add_slices(ArmRound *arm, const ArmLoad *load, int32_t slices);
/* Its latencies must have been added. */
MUST_CHECK bool arm_round_close_sample(ArmRound *arm, Error *err);

void arm_round_disconnect(ArmRound *arm);
/* Its load under the run's rate and latency limit, if any, and with no length yet. */
Phase arm_round_scheduled_phase(const ArmRound *arm);
/* Any phase by itself, under the memory limit. */
MUST_CHECK bool arm_round_run(ArmRound *arm, const Phase *phase, PhaseTotals *totals, Error *err);

#endif
