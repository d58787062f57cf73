#include "choices.h"

#include <string.h>

void choose(List *list, const char *items)
{
    *list = (List){0};
    list_add_split(list, items, "|");
}

void assert_refusal(const Error *err, const char *part)
{
    assert_int_equal(err->kind, ERROR_INPUT);
    if (strstr(err->message, part) == NULL)
        fail_msg("\"%s\" is not in \"%s\"", part, err->message);
}
