/* Checks options' values against their table, and stores them. */
#include "cli/option.h"

#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/number.h"

List option_choices(const Option *option)
{
    List choices = {0};
    list_add_split(&choices, option->choices != NULL ? option->choices : "", " ");
    for (size_t i = 0; option->choice_at != NULL && option->choice_at(i) != NULL; i++)
        list_add(&choices, option->choice_at(i));
    return choices;
}

static bool refuse(const Option *option, const char *value, Error *err)
{
    error_set(err, ERROR_INPUT, "--%s cannot take \"%.100s\"", option->name, value);
    const List choices = option_choices(option);
    if (choices.count > 0 && !(option->traits & TRAIT_OPEN)) {
        error_hint(err, "Choose from %s.", list_join(&choices, ", "));
    } else if (option->kind == OPTION_SIZE) {
        error_hint(err, "Give a size from %s with its unit, such as 4GB, or 0 for no limit.",
                   number_size((int64_t)option->least).text);
    } else if (option->kind == OPTION_VARIABLE) {
        error_hint(err, "Write NAME=VALUE, with letters, digits and _ in the name.");
    } else if (option->most > 0) {
        error_hint(err, "Give %s from %.15g to %.15g%s.",
                   option->kind == OPTION_REAL     ? "a number"
                   : option->kind == OPTION_COUNTS ? "whole numbers"
                                                   : "a whole number",
                   option->least, option->most,
                   option->kind == OPTION_REAL && strchr(value, ',') ? ", with a decimal point"
                                                                     : "");
    } else {
        error_hint(err, "Write --%s %s.", option->name, option->value_name);
    }
    return false;
}

static bool is_in_range(const Option *option, double value)
{
    return value >= option->least && value <= option->most;
}

static bool is_a_choice(const Option *option, const char *value)
{
    const List choices = option_choices(option);
    return choices.count == 0 || (option->traits & TRAIT_OPEN) || list_has(&choices, value);
}

static bool store_real(const Option *option, const char *value, double *field)
{
    /* People add the unit that the help names: 5%, 10s, 20ms. */
    const char *unit = str_equal(option->value_name, "PERCENT")   ? "%"
                       : str_equal(option->value_name, "SECONDS") ? "s"
                                                                  : "ms";
    char *bare =
        str_copy_bytes(value, strlen(value) - (str_ends_with(value, unit) ? strlen(unit) : 0));
    return number_parse_real(bare, field) && is_in_range(option, *field);
}

static bool store_list(const Option *option, const char *value, List *field, Error *err)
{
    List items = {0};
    if (option->kind == OPTION_NAMES && strchr(value, '/') != NULL && file_exists(value))
        list_add(&items, value); /* a path may have spaces */
    else
        list_add_split(&items, value, ", \t\n");
    bool ok = items.count > 0 || refuse(option, value, err);
    for (size_t i = 0; ok && i < items.count; i++) {
        const char *item = items.items[i];
        int64_t count = 0;
        if (option->kind == OPTION_NAMES) {
            ok = is_a_choice(option, item) || refuse(option, item, err);
            list_add(field, item);
        } else if (item[0] == '0' && item[1] != '\0') {
            ok = FAIL_HINT(err, ERROR_INPUT, "A comma separates counts: write 10000 or 10k.",
                           "--%s cannot take \"%.100s\"", option->name, value);
        } else {
            ok = (number_parse_count(item, &count) && is_in_range(option, (double)count)) ||
                 refuse(option, item, err);
            list_add(field, number_int(count).text);
        }
    }
    return ok;
}

static bool store_variable(const char *value, Pairs *field)
{
    size_t length = 0;
    while (str_is_name_char(value[length]))
        length++;
    if (length == 0 || value[length] != '=')
        return false;
    char *name = str_copy_bytes(value, length);
    pairs_set(field, name, value + length + 1);
    return true;
}

static bool store(const Option *option, const char *value, void *field, Error *err)
{
    int64_t *integer = field;
    bool ok = true;
    switch (option->kind) {
    case OPTION_HEADING:
        break;
    case OPTION_FLAG:
        *(bool *)field = true;
        break;
    case OPTION_TEXT:
        ok = value[0] != '\0' && is_a_choice(option, value);
        str_assign(field, value);
        break;
    case OPTION_INTEGER:
        ok = number_parse_count(value, integer) && is_in_range(option, (double)*integer);
        break;
    case OPTION_REAL:
        ok = store_real(option, value, field);
        break;
    case OPTION_SIZE:
        *integer = 0;
        ok = str_equal(value, "0") ||
             (number_parse_size(value, integer) && (double)*integer >= option->least);
        break;
    case OPTION_REPEATED:
        ok = value[0] != '\0';
        list_add(field, value);
        break;
    case OPTION_NAMES:
    case OPTION_COUNTS:
        return store_list(option, value, field, err);
    case OPTION_VARIABLE:
        ok = store_variable(value, field);
        break;
    }
    return ok || refuse(option, value, err);
}

bool option_apply(const Choices *choices, void *target, Error *err)
{
    for (size_t i = 0; i < choices->count; i++) {
        const Choice *choice = &choices->items[i];
        if (!store(choice->option, choice->value, (char *)target + choice->option->field, err))
            return false;
    }
    return true;
}

char *option_stored(const Option *option, const void *target)
{
    const void *field = (const char *)target + option->field;
    switch (option->kind) {
    case OPTION_FLAG:
        return *(const bool *)field ? str_copy("yes") : NULL;
    case OPTION_TEXT:
        return *(char *const *)field;
    case OPTION_INTEGER:
    case OPTION_SIZE:
        return str_copy(number_int(*(const int64_t *)field).text);
    case OPTION_REAL:
        return isnan(*(const double *)field) ? NULL
                                             : str_copy(number_real(*(const double *)field).text);
    case OPTION_REPEATED:
    case OPTION_NAMES:
    case OPTION_COUNTS:
        return ((const List *)field)->count > 0 ? list_join(field, ",") : NULL;
    case OPTION_HEADING:
    case OPTION_VARIABLE:
        break;
    }
    return NULL;
}
