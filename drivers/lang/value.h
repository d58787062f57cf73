/* The values of expressions, and how they turn into each other and into text. */
#ifndef PARTBENCH_LANG_VALUE_H
#define PARTBENCH_LANG_VALUE_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef enum { VALUE_NULL, VALUE_BOOLEAN, VALUE_INT, VALUE_DOUBLE } ValueType;

typedef struct {
    ValueType type;
    union {
        bool boolean;
        int64_t integer;
        double real;
    };
} Value;

#define VALUE_TEXT_BYTES 32

static inline Value value_null(void)
{
    return (Value){.type = VALUE_NULL};
}

static inline Value value_boolean(bool boolean)
{
    return (Value){.type = VALUE_BOOLEAN, .boolean = boolean};
}

static inline Value value_int(int64_t integer)
{
    return (Value){.type = VALUE_INT, .integer = integer};
}

static inline Value value_double(double real)
{
    return (Value){.type = VALUE_DOUBLE, .real = real};
}

const char *value_type_name(Value value);
/* What \if and CASE make of a value: all but NULL, false and zero are true. */
bool value_truth(Value value);
/* A double rounds to the nearest integer, and a half to the even one. */
MUST_CHECK bool value_to_int(Value value, int64_t *integer, Error *err);
MUST_CHECK bool value_to_double(Value value, double *real, Error *err);
MUST_CHECK bool value_to_boolean(Value value, bool *boolean, Error *err);

/* Reads the text of --define or \gset. False when it is no number, boolean or NULL. */
MUST_CHECK bool value_parse(const char *text, Value *value);
/* Writes the value as pgbench sends it, and gives its length. */
size_t value_format(Value value, char text[VALUE_TEXT_BYTES]);

#endif
