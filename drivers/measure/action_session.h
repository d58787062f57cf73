/* Runs an action in psql, in a session of its own, without waiting for it. */
#ifndef PARTBENCH_MEASURE_ACTION_SESSION_H
#define PARTBENCH_MEASURE_ACTION_SESSION_H

#include "measure/arm_state.h"

/* Its first three are the caller's to fill in, and the rest start as 0. */
typedef struct {
    const Action *action;
    const ArmState *arm;
    Scratch *scratch;
    pid_t pid; /* 0 while it is not running */
    SetupCopy copy;
    char *log;
    int64_t started;
    int64_t runs;
    int64_t deadlocks;     /* of those runs, the ones that were cancelled to end one */
    int64_t lock_timeouts; /* and the ones that gave up on a lock */
    double total_ms;
    double longest_ms;
} ActionSession;

MUST_CHECK bool action_session_start(ActionSession *session, Error *err);
/* Takes in its result if it has ended. Any error but those two is the arm's failure. */
MUST_CHECK bool action_session_poll(ActionSession *session, Error *err);
/* Ends it if it still runs. */
void action_session_close(ActionSession *session);

#endif
