/* What a client and the thread that drives it tell each other. */
#ifndef PARTBENCH_LOAD_CLIENT_TYPES_H
#define PARTBENCH_LOAD_CLIENT_TYPES_H

#include "base/number.h"
#include "lang/script_state.h"
#include "load/row_counts.h"
#include "load/slice.h"
#include "stats/histogram.h"

typedef enum {
    CLIENT_WAITS_FOR_INPUT,
    CLIENT_WAITS_FOR_ROOM, /* to send the rest; input must be read meanwhile */
    CLIENT_SLEEPS,         /* until client_wake_time() */
    CLIENT_SUCCEEDED,
    CLIENT_DEADLOCKED, /* and rolled back */
    CLIENT_NOT_SERIALIZABLE,
    CLIENT_FAILED, /* by any other SQL error, where that is allowed */
    CLIENT_BROKEN, /* for good, and the error says why */
} ClientProgress;

/* What a client counts as it goes, in arrays with an item for each statement. */
typedef struct {
    Histogram *latencies; /* NULL while the transaction is not timed */
    RowCounts *rows;
} StatementCounts;

typedef enum {
    ACTIVITY_IDLE,      /* done with this phase */
    ACTIVITY_SCHEDULED, /* its next transaction is due at `wake_at` */
    ACTIVITY_SLEEPING,  /* in a \sleep until `wake_at` */
    ACTIVITY_WAITING,   /* for the server */
} ActivityState;

/* The part of a client that is kept by the thread that drives it. */
typedef struct {
    ActivityState state;
    SliceClient stage;
    bool timed; /* the present transaction */
    size_t script;
    int64_t retries;
    int64_t wake_at;
    int64_t first_try;
    int64_t began;                 /* or was due to, under a schedule */
    _Atomic int64_t waiting_since; /* read by the timeout's check; INT64_MAX when not waiting */
    int64_t started;               /* transactions in this phase */
    int64_t transactions;          /* timed and successful, in all phases */
    int64_t busy;                  /* ns in timed transactions, in all phases */
    Rng script_rng;
    size_t next_key;
} ClientActivity;

/* Since the client was made. A pipeline is one round trip. */
typedef struct {
    int64_t transactions; /* begun */
    int64_t round_trips;
} ClientTrips;

typedef struct Client Client;

#endif
