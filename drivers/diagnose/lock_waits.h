/* Which statement waited for which lock, and who was in its way, while an action ran. */
#ifndef PARTBENCH_DIAGNOSE_LOCK_WAITS_H
#define PARTBENCH_DIAGNOSE_LOCK_WAITS_H

#include <libpq-fe.h>
#include <stdint.h>

#include "store/facts.h"

/* An action's session has this, and then the action's name, as its application_name. */
#define LOCK_WAITS_ACTION_PREFIX "partbench action "

typedef enum { WAITER_LOAD, WAITER_ACTION, WAITER_COUNT } Waiter;

typedef struct {
    char *identity; /* of the backend, its statement and the lock */
    bool ongoing;   /* at the last look */
    int64_t since;
    Pairs first;     /* what was seen of it then */
    int64_t longest; /* ns, of all the waits so far */
    Pairs details;   /* of that one */
} LockWait;

/* Starts as {0}. */
typedef struct {
    LockWait of[WAITER_COUNT];
    char *waiters; /* who waited for whom at the last look */
} LockWaits;

/* Looks once. `action` names the one whose own waits are of interest. */
MUST_CHECK bool lock_waits_look(LockWaits *waits, PGconn *observer, const char *action,
                                int64_t patience, Error *err);
/* The longest wait of the load, and of the action, under the kinds load-wait and action-wait. */
void lock_waits_describe(const LockWaits *waits, const char *item, Facts *evidence);

#endif
