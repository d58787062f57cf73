#include "replay/parameter_types.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

#define DATE "[0-9]{4}-[0-9]{2}-[0-9]{2}"
#define TIME DATE "[ T][0-9:.]+"

/* The first that fits is taken. */
static const struct {
    const char *name;
    const char *pattern;
    TypeGuess from;
} types[] = {
    {"date", "^" DATE "$", GUESS_TIMES},
    {"timestamp", "^" TIME "$", GUESS_TIMES},
    {"timestamptz", "^" TIME " ?(Z|[-+][0-9:]+)$", GUESS_TIMES},
    {"int4", "^-?[0-9]{1,9}$", GUESS_ALL},
    {"int8", "^-?[0-9]{1,18}$", GUESS_ALL},
    {"numeric", "^-?[0-9]+(\\.[0-9]+)?$", GUESS_ALL},
    {"uuid", "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$", GUESS_ALL},
    {"text", "^", GUESS_ALL},
};

/* Whether some value at that place is not NULL, and all such match. */
static bool all_match(const LoggedValues *values, int32_t place, const char *pattern)
{
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    size_t seen = 0;
    size_t matched = 0;
    for (size_t row = 0; row < values->row_count && matched == seen; row++) {
        const char *value = values->rows[row].values;
        for (int32_t i = 0; i < place; i++)
            value += strlen(value) + 1;
        seen += *value != LOGGED_NULL;
        matched += *value != LOGGED_NULL && regexec(&compiled, value + 1, 0, NULL, 0) == 0;
    }
    regfree(&compiled);
    return seen > 0 && matched == seen;
}

char *parameter_types_guess(const TransactionKind *kind, TypeGuess guess)
{
    Words words = {0};
    words_split(&words, kind->script, true);
    Text script = {0};
    const char *done = kind->script;
    const Binding *binding = kind->values.bindings;
    for (const Word *at = words.items; at->kind != WORD_END; at++) {
        binding += at > words.items && word_ends_command(at);
        if (at->kind != WORD_PARAMETER || word_is(at + 1, ":: ["))
            continue;
        const int32_t place = binding->first + (int32_t)strtol(at->text + 1, NULL, 10) - 1;
        size_t type = 0;
        while (type < COUNT_OF(types) &&
               (types[type].from > guess || !all_match(&kind->values, place, types[type].pattern)))
            type++;
        if (type == COUNT_OF(types))
            continue;
        text_addf(&script, "%.*s::%s", (int)(at->text + at->length - done), done, types[type].name);
        done = at->text + at->length;
    }
    text_add(&script, done);
    return text_take(&script);
}
