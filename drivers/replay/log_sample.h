/*
 * A log's transactions by their kinds: how often each came, and a uniform sample of its values. Two
 * transactions are of one kind when their statements have the same shapes, in the same order. Its
 * memory has a bound, whatever the log's length.
 */
#ifndef PARTBENCH_REPLAY_LOG_SAMPLE_H
#define PARTBENCH_REPLAY_LOG_SAMPLE_H

#include "base/list.h"
#include "base/rng.h"
#include "replay/logged_statement.h"

/* Starts as {0}. */
typedef struct {
    uint64_t digest;
    Text script; /* with :v1, :v2 and so on for the values that are pasted in */
    Binding *bindings;
    size_t statement_count;
    Text values;
    int32_t value_count;
    double ms;
    Omission omission;
    int64_t logged; /* statements, with those that are not kept as it is left out */
} Transaction;

typedef struct {
    uint64_t digest;
    char *script;
    size_t script_bytes; /* with its first row */
    LoggedValues values;
    size_t statement_count;
    int64_t count;
    double ms;    /* in all, or 0 */
    double share; /* of the count or of the time, whichever is larger */
    size_t most_rows;
    size_t bytes; /* of its rows */
} TransactionKind;

/* Starts as {0}. */
typedef struct {
    TransactionKind *kinds;
    size_t count;
    int64_t statements[OMISSION_COUNT]; /* of the log, by what became of them */
    char *first_failure;                /* on the setup's tables, with values masked; or NULL */
    uint16_t *places;                   /* of the kinds, from 1, by their digests */
    size_t script_bytes;
    size_t row_bytes;
    Rng rng;
} LogSample;

void transaction_add(Transaction *transaction, const LoggedStatement *statement);
/* Empties it, and keeps its room. */
void transaction_clear(Transaction *transaction);
void transaction_free(Transaction *transaction);

void log_sample_add(LogSample *sample, const Transaction *transaction);
/* After the last one: keeps the kinds that take most of the count or the time, commonest first. */
void log_sample_finish(LogSample *sample);
void log_sample_remove(LogSample *sample, size_t index, Omission why);
/* That most of its statements came by. */
Protocol log_sample_protocol(const LogSample *sample);
/* Of the application's own work, the share that the workload lacks. */
double log_sample_lost_share(const int64_t statements[OMISSION_COUNT]);
/* "2% are session commands; 1% failed on your server", from counts as a sample has them. */
char *log_sample_describe_omissions(const int64_t statements[OMISSION_COUNT]);

#endif
