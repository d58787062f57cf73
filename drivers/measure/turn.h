/*
 * How the arms of a round are put under load and timed. Rounds and blocks know only this interface.
 * slices.c, series_turn.c and pgbench.c implement it.
 */
#ifndef PARTBENCH_MEASURE_TURN_H
#define PARTBENCH_MEASURE_TURN_H

#include "measure/arm_round.h"
#include "measure/background.h"

typedef bool TimedStep(ArmRound *arm, double seconds, Error *err);
/* A step that arms take together, for `seconds` each. On a failure, *culprit is the arm. */
typedef bool JointStep(ArmRound *const *arms, size_t count, double seconds, size_t *culprit,
                       Error *err);

/* What follows from whether the arms' servers are up together. */
typedef struct {
    size_t most_servers; /* up at once */
    /* As schedule_rounds(). */
    int32_t (*count_rounds)(const Config *config, double overhead);
    /* Why this background work would be charged to the wrong arm, as a clause, or NULL. */
    const char *(*object_to)(const Background *arms, size_t count);
    double negligible_lead; /* a turn needs no untimed lead that is under this share of it */
} TurnSharing;

extern const TurnSharing turn_servers_together;
extern const TurnSharing turn_servers_alone;

typedef struct TurnOps {
    const TurnSharing *sharing;
    const struct TurnOps *alone; /* the same driver, with one server up at a time */

    /* A round calls these in order, once the server is up. */
    ArmStep *warm_up;
    TimedStep *run_untimed; /* the same load, of which only the count of commits is kept */
    JointStep *take;        /* the timed part. If it fails, no arm's figures hold */
    ArmStep *close_sample;  /* adds the latencies, and what the server used */
    /* Leaves warm clients that stay connected. ERROR_INPUT means that the script needs a shell. */
    ArmStep *connect_probes;
} TurnOps;

/* A JointStep in which one arm follows another. */
MUST_CHECK bool turn_take_each(TimedStep *step, ArmRound *const *arms, size_t count, double seconds,
                               size_t *culprit, Error *err);

/* The arm's own load, untimed, for `length` ns. */
MUST_CHECK bool turn_run_lead(ArmRound *arm, int64_t length, PhaseTotals *totals, Error *err);

/* The steps of those that use partbench's own clients. */
MUST_CHECK bool turn_warm_up(ArmRound *arm, Error *err);
MUST_CHECK bool turn_run_untimed(ArmRound *arm, double seconds, Error *err);
MUST_CHECK bool turn_close_sample(ArmRound *arm, Error *err);
MUST_CHECK bool turn_connect_probes(ArmRound *arm, Error *err);
/* Connects and warms new clients, in place of timed ones that have left no connection. */
MUST_CHECK bool turn_connect_stand_ins(ArmRound *arm, Error *err);

#endif
