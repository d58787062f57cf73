/* One variable of one client. It is set as a value or as text, and makes the other on demand. */
#ifndef PARTBENCH_LANG_VARIABLE_H
#define PARTBENCH_LANG_VARIABLE_H

#include "base/text.h"
#include "lang/value.h"

/* Starts as {0}, which is undefined. It points into itself, so it must not move. */
typedef struct {
    Value value;
    bool has_value;
    const char *text; /* `formatted`, `stored`, or NULL when not made yet */
    size_t length;
    char formatted[VALUE_TEXT_BYTES];
    Text stored;
} Variable;

static inline void variable_set(Variable *variable, Value value)
{
    variable->value = value;
    variable->has_value = true;
    variable->text = NULL;
}

/* NULL when undefined. Otherwise `length` is its length. */
static inline const char *variable_text(Variable *variable)
{
    if (variable->text == NULL && variable->has_value) {
        variable->length = value_format(variable->value, variable->formatted);
        variable->text = variable->formatted;
    }
    return variable->text;
}

void variable_set_text(Variable *variable, const char *text);
/* Makes sure of `value`. `name` is for messages. */
MUST_CHECK bool variable_resolve(Variable *variable, const char *name, Error *err);
void variable_free(Variable *variable);

#endif
