/* A phase is one stretch of load on one server: a warm-up, a slice, or a whole plain run. */
#ifndef PARTBENCH_LOAD_PHASE_H
#define PARTBENCH_LOAD_PHASE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PHASE_TRACE_POINTS 16

typedef enum {
    /* Nothing is timed. Each client runs `count` transactions, or fewer if `length` passes. */
    PHASE_WARM_UP,
    /*
     * Timing opens `lead` after the last thread has joined and the turn before has drained, once
     * each client has finished a transaction. It takes in the transactions that begin in the next
     * `length`, and at least one from each client, each to its end. The load goes on until the last
     * of them has ended, so none sees the ramp or the drain.
     */
    PHASE_SLICE,
    /* As pgbench: all is timed, for `count` transactions each or for `length`. */
    PHASE_PLAIN,
} PhaseKind;

typedef enum {
    TRANSACTION_SUCCEEDED,
    TRANSACTION_DEADLOCK,
    TRANSACTION_SERIALIZATION_FAILURE,
    TRANSACTION_OTHER_FAILURE,
    TRANSACTION_SKIPPED, /* already past the latency limit when a client was free for it */
} TransactionResult;

/* Times are those of clock_now(). Without a rate, `scheduled` is `started`. */
typedef struct {
    int32_t thread;
    int32_t client;
    size_t script;
    int64_t scheduled;
    int64_t started; /* the first try, before any connecting; `ended` if it was skipped */
    int64_t ended;
    int64_t retries;
    TransactionResult result;
} TransactionEnd;

typedef void TransactionObserver(void *context, const TransactionEnd *end);

typedef struct {
    PhaseKind kind;
    int64_t lead;   /* ns; 0 opens the timing at once */
    int64_t length; /* ns; 0 for no limit */
    int64_t count;  /* 0 for no limit */
    bool traced;    /* whether a slice fills in PhaseTotals.trace */
    /* A warm-up may take the scripts in turn, and may put each of `keys` in a variable in turn. */
    bool scripts_in_turn;
    const size_t *only_script; /* or run this one alone. May be NULL */
    const bool *scripts;       /* or draw only those that are true here. May be NULL */
    const int64_t *keys;
    size_t key_count;
    int32_t key_slot;
    /*
     * A plain run may follow a Poisson schedule, and count or skip what is late. Latency then
     * counts from the scheduled start. A backlog that is left when the phase ends is still run, for
     * up to `overtime`. What is not begun by then is counted as `unstarted`, and has no latency.
     */
    double rate; /* for all clients together; 0 for none */
    /*
     * In place of `rate`, one for each script, or NULL. Each script has a schedule and clients of
     * its own: of n scripts, client i runs script i % n. Those of a script at 0 run it without
     * pause.
     */
    const double *script_rates;
    int64_t overtime; /* ns; 0 stops on time, as pgbench does */
    /*
     * For up to this many ns past `length`, a thread goes on until it has no transaction running or
     * due. A queue that is left empty has no memory, so nothing is lost by resuming it later.
     */
    int64_t until_idle;
    int64_t arrivals; /* phases with one number have the same schedule; 0 draws a new one */
    int64_t latency_limit;
    /* While this is true, a plain run goes on past `length`. May be NULL. */
    const atomic_bool *held_open;
    /* Told of each transaction of a plain run as it ends, by all threads at once. May be NULL. */
    TransactionObserver *observer;
    void *observer_context;
} Phase;

typedef struct {
    int64_t transactions; /* timed and successful */
    int64_t deadlocks;    /* timed */
    int64_t serialization_failures;
    int64_t other_failures;
    int64_t retried; /* timed transactions that took more than one try */
    int64_t retries;
    int64_t busy;      /* ns in timed transactions, failed ones too, summed over the clients */
    int64_t succeeded; /* timed or not */
    int64_t ended;     /* timed or not, successful or not */
    int64_t skipped;
    int64_t unstarted; /* scheduled inside the phase, and never begun */
    int64_t late;
    int64_t lag; /* ns from scheduled to real starts, summed */
    int64_t lag_max;
    int64_t longest;      /* ns, of the longest transaction that ended, timed or not */
    int64_t slowest_pace; /* ns for each transaction, of the client that began fewest */
    int64_t wall;         /* ns from the first start to the last end, summed over the turns */
    int64_t open; /* ns in which transactions could fall due: `length`, or more if held open */
    int64_t connecting;  /* ns that timed transactions spent opening their own connections */
    int64_t cpu;         /* ns, of all threads */
    int64_t busiest_cpu; /* ns, of one */
    /* `transactions` and `busy` again, by the part of the slice's window in which each began. */
    struct {
        int64_t transactions;
        int64_t busy;
    } trace[PHASE_TRACE_POINTS];
} PhaseTotals;

#endif
