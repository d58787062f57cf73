#include "lang/variable.h"

void variable_set_text(Variable *variable, const char *text)
{
    text_clear(&variable->stored);
    text_add(&variable->stored, text);
    variable->text = text_string(&variable->stored);
    variable->length = variable->stored.length;
    variable->has_value = false;
}

bool variable_resolve(Variable *variable, const char *name, Error *err)
{
    if (variable->has_value)
        return true;
    if (variable->text == NULL)
        return FAIL_HINT(err, ERROR_INPUT, "Give it a value first, with \\set or --define.",
                         "variable :%s is not set", name);
    if (!value_parse(variable->text, &variable->value))
        return FAIL(err, ERROR_INPUT,
                    "variable :%s holds \"%s\", which is no boolean, NULL or number in range", name,
                    variable->text);
    variable->has_value = true;
    return true;
}

void variable_free(Variable *variable)
{
    text_free(&variable->stored);
}
