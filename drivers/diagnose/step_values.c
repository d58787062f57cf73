/* Pairs a statement's variables with its parameters, or with the text that took their places. */
#include "diagnose/step_values.h"

#include <string.h>

#include "base/mem.h"
#include "base/text.h"
#include "lang/names.h"

/* Gives the names, and the text before, between and after them. As in pgbench, quotes hide none. */
static void split_at_variables(const char *source, List *names, List *texts)
{
    const char *done = source;
    for (const char *at = source; (at = strchr(at, ':')) != NULL; at++) {
        const size_t length = name_length(at + 1);
        if (length == 0 || (at > source && at[-1] == ':'))
            continue;
        list_add_owned(texts, str_copy_bytes(done, (size_t)(at - done)));
        list_add_owned(names, str_copy_bytes(at + 1, length));
        done = at + 1 + length;
    }
    list_add(texts, done);
}

/* A value that holds the very text after its variable is cut there, and the next gets the rest. */
static void read_pasted(const char *sql, const List *names, const List *texts, Pairs *values)
{
    const char *end = sql + strlen(sql) - strlen(texts->items[names->count]);
    const char *at = strstr(sql, texts->items[0]);
    for (size_t i = 0; at != NULL && i < names->count; i++) {
        at += strlen(texts->items[i]);
        if (at > end)
            return;
        const char *next =
            i + 1 == names->count ? end : strstr(at + (at < end), texts->items[i + 1]);
        if (next == NULL)
            next = strstr(at, texts->items[i + 1]);
        char *value = str_copy_bytes(at, (size_t)((next != NULL ? next : end) - at));
        const char *known = pairs_get(values, names->items[i]);
        if (known == NULL && (value[0] != ':' || !str_equal(value + 1, names->items[i])))
            pairs_set(values, names->items[i], value);
        free(value);
        at = next;
    }
}

void step_values(const Statement *statement, const Step *step, Pairs *values)
{
    List names = {0};
    List texts = {0};
    split_at_variables(statement->source, &names, &texts);
    const size_t params = (size_t)statement->param_count;
    if (statement->sql == NULL)
        read_pasted(step->sql, &names, &texts, values);
    /* A comment before the statement may have taken the first parameters. */
    for (size_t i = 0; params >= names.count && i < names.count; i++) {
        const char *value = step->params[params - names.count + i];
        if (value != NULL)
            pairs_set(values, names.items[i], value);
    }
    list_free(&names);
    list_free(&texts);
}
