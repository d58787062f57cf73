/* One arm while its comparison is measured: what its rounds start from, and what they have given.
 */
#ifndef PARTBENCH_MEASURE_ARM_STATE_H
#define PARTBENCH_MEASURE_ARM_STATE_H

#include "measure/run_state.h"
#include "load/client_set.h"
#include "plan/prewarm_choice.h"

#define SHORTEST_START_PATIENCE (30 * NS_PER_S)

/* What fills its buffers in each round. */
typedef struct {
    int64_t most_bytes; /* that the machine has room for */
    int64_t room;       /* in blocks; 0 until its first round has found the `relations` */
    Relations relations;
    bool by_load;      /* and not by pg_prewarm */
    bool *any_by_load; /* the run's */
} Prewarm;

typedef struct {
    const Arm *arm;
    const Cell *cell; /* with its partition count known */
    const Installation *installation;
    const Dataset *dataset;
    Pairs settings;
    FoundSizes found;
    Program *program;
    Prewarm *prewarm;
    Pairs stored_settings; /* for its database or role */
    bool lacks_collation;  /* a linguistic one, where that could turn a verdict */
    Status *status;        /* the run's; STATUS_UNFINISHED while all is well */
    Result result;         /* only its samples and its last round */
    bool has_evidence;
    int64_t scaled_memory; /* under --production */
    const char *preload;
    bool unbroken; /* it has come to unbroken turns, each after `lead` untimed seconds */
    double lead;
    /* While a design is chosen. */
    bool differs;         /* in its answers */
    bool dropped;         /* as a clear loser, so that it takes no more rounds */
    int32_t chosen_after; /* the last round before it was found to be the best, or 0 */
    Server *server;       /* while its block is measured */
} ArmState;

/* Takes up what a saved run has of it. Close it after a failure too. */
MUST_CHECK bool arm_state_open(ArmState *state, RunState *run, const Arm *arm, Error *err);
bool arm_state_is_running(const ArmState *state);

/* For clients of its server, which must have been restored. The seed and threads are left 0. */
ClientSetOptions arm_state_client_options(const ArmState *state, const Config *config);

/* Gives each arm that is still running a server of its own. */
MUST_CHECK bool arm_states_assign_servers(RunState *run, ArmState *const *states, size_t count,
                                          Error *err);

/* For work outside the rounds: starts its server on fresh data. `wrapper` may be NULL. */
MUST_CHECK bool arm_state_start_server(const ArmState *state, int64_t timeout, const List *wrapper,
                                       Error *err);
/* The same with another server of the build's, as ClusterLaunch names it. */
MUST_CHECK bool arm_state_start_program(const ArmState *state, int64_t timeout, const char *program,
                                        Error *err);
/* Ends that work. With a `failure`, the arm fails, unless that is one that stops the whole run. */
MUST_CHECK bool arm_state_halt_server(ArmState *state, const RunState *run, const Error *failure,
                                      Error *err);

MUST_CHECK bool arm_state_save_evidence(const ArmState *state, const RunState *run,
                                        const Facts *evidence, Error *err);
/* Saves and shows that it failed. `log` is the end of its server's, or "". */
MUST_CHECK bool arm_state_fail(ArmState *state, const RunState *run, Status status,
                               const Error *failure, const char *log, Error *err);
/* The status that stands for a failure which is not a lost connection's. */
Status status_of_failure(const Error *failure);
/* The same for any failure. Its server must not have been halted yet. */
Status arm_state_status_after(const ArmState *state, const Error *failure);

#endif
