#include "plan/vary.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "plan/build_choice.h"
#include "plan/cell.h"

/* No setting takes "1MB 2MB" or "on off", so these are several values even between commas. */
static bool are_whole_values(const List *words)
{
    bool whole = true;
    for (size_t i = 0; whole && i < words->count; i++) {
        const char *word = words->items[i];
        whole =
            isdigit((unsigned char)word[word[0] == '-']) || str_has_word("on off true false", word);
    }
    return whole;
}

/* The isolation levels are PostgreSQL's only fixed values with a space. */
static bool is_isolation_level(const char *first, const char *second)
{
    return strcasecmp(first, "read") == 0
               ? str_has_word("committed uncommitted", second)
               : strcasecmp(first, "repeatable") == 0 && strcasecmp(second, "read") == 0;
}

/* `text` has no comma and no quoted value. */
static void add_unquoted(List *values, const char *text, bool has_commas, bool is_setting)
{
    List words = {0};
    list_add_split(&words, text, " ");
    if (words.count > 0 && has_commas && !(is_setting && are_whole_values(&words))) {
        list_add_owned(values, str_trimmed(text));
        return;
    }
    for (size_t i = 0; i < words.count; i++) {
        const bool two =
            i + 1 < words.count && is_isolation_level(words.items[i], words.items[i + 1]);
        list_add_owned(values, two ? str_format("%s %s", words.items[i], words.items[i + 1])
                                   : str_copy(words.items[i]));
        i += two;
    }
}

/* Gives where the closing quote ends, or NULL. As in SQL, two quotes stand for one. */
static const char *add_quoted(List *values, const char *at)
{
    Text value = {0};
    for (at++; *at != '\0' && (*at != '\'' || at[1] == '\''); at++) {
        at += *at == '\'';
        text_add_char(&value, *at);
    }
    list_add_owned(values, text_take(&value));
    return *at == '\'' ? at + 1 : NULL;
}

static bool split(const char *list, bool is_setting, List *values)
{
    const bool has_commas = strchr(list, ',') != NULL;
    const char *at = list;
    while (at != NULL && *(at += strspn(at, ", ")) != '\0') {
        if (*at == '\'') {
            at = add_quoted(values, at);
            continue;
        }
        const char *quote = has_commas ? NULL : strstr(at, " '");
        const size_t length = quote != NULL ? (size_t)(quote - at) : strcspn(at, ",");
        char *piece = str_copy_bytes(at, length);
        add_unquoted(values, piece, has_commas, is_setting);
        at += length;
    }
    return at != NULL && values->count > 0;
}

char *vary_parse(const char *choice, List *values, Error *err)
{
    const bool variable = choice[0] == ':';
    const size_t length = strcspn(choice, "=");
    char *bare = choice[length] != '=' ? NULL
                 : variable            ? variable_name_from(choice + 1, length - 1)
                                       : setting_name_from(choice, length);
    bool ok = (bare != NULL && split(choice + length + 1, !variable, values)) ||
              FAIL_HINT(err, ERROR_INPUT,
                        "Write --vary SETTING=VALUE,VALUE or --vary :VARIABLE=VALUE,VALUE, and "
                        "close any quote.",
                        "--vary cannot take \"%.200s\"", choice);
    ok = ok && (!variable || !str_equal(bare, "parts") ||
                FAIL_HINT(err, ERROR_INPUT, "Write --parts LIST.", "--vary cannot take :parts"));
    for (size_t i = 0; ok && i < values->count; i++)
        ok = strstr(values->items[i], CELL_SETTINGS_SEPARATOR) == NULL ||
             FAIL_HINT(err, ERROR_INPUT, "Leave out the space after the semicolon.",
                       "--vary cannot take the value \"%.100s\", since \"" CELL_SETTINGS_SEPARATOR
                       "\" separates a cell's settings",
                       values->items[i]);
    return ok ? str_format("%s%s", variable ? ":" : "", bare) : NULL;
}
