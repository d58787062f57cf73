/* The built-in functions. */
#ifndef PARTBENCH_LANG_FUNCTIONS_H
#define PARTBENCH_LANG_FUNCTIONS_H

#include "base/rng.h"
#include "lang/value.h"

#define FUNCTION_MAX_ARGUMENTS 16

typedef struct {
    const Value *args; /* none is NULL, unless the function takes_null */
    int32_t count;
    Rng *rng;
    size_t script; /* these two number the command, for debug() */
    size_t command;
} Call;

typedef struct {
    const char *name;
    int32_t least_args;
    int32_t most_args;
    bool (*apply)(const Call *call, Value *result, Error *err);
    bool seeded;     /* a last argument that is left out is :default_seed */
    bool takes_null; /* otherwise a NULL argument makes the result NULL */
} Function;

/* In any case. NULL when there is none. */
const Function *function_find(const char *name, size_t length);

#endif
