/* The values that a log had for a script's variables, and how a transaction draws a row of them. */
#ifndef PARTBENCH_LANG_LOGGED_VALUES_H
#define PARTBENCH_LANG_LOGGED_VALUES_H

#include <stdatomic.h>
#include <stdint.h>

#include "base/rng.h"
#include "lang/protocol.h"
#include "lang/variable.h"

/* With a number from 1, the name of the variable that takes a row's value. */
#define LOGGED_VARIABLE "v"
/* The byte before each value of a row. */
#define LOGGED_TEXT 't'
#define LOGGED_NULL 'n'

/* How one statement is sent. Its $1 is the row's value at `first`, counted from 0. */
typedef struct {
    Protocol protocol;
    int32_t first;
    int32_t count;
} Binding;

typedef enum { KEY_INTEGER, KEY_UUID, KEY_ORDERED_UUID, KEY_TEXT, KEY_TIMESTAMP } KeyType;

/* How to make values that a column of a unique key has never had. */
typedef struct {
    KeyType type;
    int64_t first;   /* an integer, or microseconds since 1970 */
    int32_t longest; /* of a text, or 0 */
} KeySource;

/* A stretch of a row that is replaced each time that the row is drawn. */
typedef struct {
    uint32_t at;
    uint32_t length;
    uint32_t number; /* from 0. Those of one row and number get the same new value */
    const KeySource *source;
} NewKey;

typedef struct {
    char *values; /* each has its byte before it, and a NUL after it */
    NewKey *keys; /* in the order of their places */
    uint32_t length;
    uint32_t key_count;
} LoggedRow;

typedef struct {
    Binding *bindings; /* one for each statement */
    int32_t width;     /* values in a row */
    LoggedRow *rows;
    size_t row_count;
} LoggedValues;

/* Sets the variable of each slot. `keys_made` counts the new keys that one database has had. */
void logged_values_draw(const LoggedValues *values, const int32_t *slots, Variable *variables,
                        Rng *rng, atomic_llong *keys_made);

#endif
