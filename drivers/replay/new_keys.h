/* Finds the values of a logged INSERT that would collide if they were sent as they were logged. */
#ifndef PARTBENCH_REPLAY_NEW_KEYS_H
#define PARTBENCH_REPLAY_NEW_KEYS_H

#include "replay/log_sample.h"

typedef struct {
    int32_t key; /* those of one unique key are neighbours, and the best to replace is first */
    char *name;
    int32_t place; /* among the table's columns, from 0 */
    bool has_default;
    bool alone;        /* in its key, so that later statements may name the row by it */
    KeySource *source; /* NULL if it cannot take new values, as when a foreign key needs it */
} KeyColumn;

typedef struct {
    KeyColumn *items;
    size_t count;
} KeyColumns;

/* Gives those of a table, by its name as SQL writes it. */
typedef bool KeyFinder(void *context, const char *table, KeyColumns *columns, Error *err);

/* Fills in each row's `keys`. An INSERT with ON CONFLICT is meant to collide, and gets none. */
MUST_CHECK bool new_keys_mark(TransactionKind *kind, KeyFinder *find, void *context, Error *err);

#endif
