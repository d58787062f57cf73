#include "lang/value.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/mem.h"

const char *value_type_name(Value value)
{
    static const char *const names[] = {"null", "boolean", "int", "double"};
    return names[value.type];
}

bool value_truth(Value value)
{
    switch (value.type) {
    case VALUE_BOOLEAN:
        return value.boolean;
    case VALUE_INT:
        return value.integer != 0;
    case VALUE_DOUBLE:
        return value.real != 0;
    default:
        return false;
    }
}

static void refuse(Value value, const char *wanted, Error *err)
{
    char text[VALUE_TEXT_BYTES];
    value_format(value, text);
    error_set(err, ERROR_INPUT, "%s cannot be used as %s", text, wanted);
}

bool value_to_int(Value value, int64_t *integer, Error *err)
{
    if (value.type == VALUE_INT) {
        *integer = value.integer;
        return true;
    }
    if (value.type == VALUE_DOUBLE && value.real >= -0x1p63 && value.real < 0x1p63) {
        *integer = (int64_t)rint(value.real);
        return true;
    }
    refuse(value, "a 64-bit integer", err);
    return false;
}

bool value_to_double(Value value, double *real, Error *err)
{
    if (value.type != VALUE_INT && value.type != VALUE_DOUBLE) {
        refuse(value, "a number", err);
        return false;
    }
    *real = value.type == VALUE_INT ? (double)value.integer : value.real;
    return true;
}

bool value_to_boolean(Value value, bool *boolean, Error *err)
{
    if (value.type != VALUE_BOOLEAN) {
        refuse(value, "a boolean", err);
        error_hint(err, "AND, OR and NOT take booleans. Compare a number first: :x <> 0.");
        return false;
    }
    *boolean = value.boolean;
    return true;
}

static bool parse_word(const char *text, Value *value)
{
    static const struct {
        const char *word;
        size_t shortest;
        Value value;
    } words[] = {
        {"null", 4, {.type = VALUE_NULL}},
        {"true", 1, {.type = VALUE_BOOLEAN, .boolean = true}},
        {"yes", 1, {.type = VALUE_BOOLEAN, .boolean = true}},
        {"on", 2, {.type = VALUE_BOOLEAN, .boolean = true}},
        {"false", 1, {.type = VALUE_BOOLEAN, .boolean = false}},
        {"no", 1, {.type = VALUE_BOOLEAN, .boolean = false}},
        {"off", 2, {.type = VALUE_BOOLEAN, .boolean = false}},
    };
    const size_t length = strlen(text);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (length >= words[i].shortest && strncasecmp(text, words[i].word, length) == 0) {
            *value = words[i].value;
            return true;
        }
    }
    return false;
}

bool value_parse(const char *text, Value *value)
{
    char *end = NULL;
    errno = 0;
    *value = value_int(strtoll(text, &end, 10));
    if (end == text || *end != '\0') {
        errno = 0;
        *value = value_double(strtod(text, &end));
    }
    if (end != text && *end == '\0')
        return errno == 0;
    return parse_word(text, value);
}

static size_t format_int(int64_t integer, char *text)
{
    char digits[20];
    size_t first = sizeof digits;
    uint64_t rest = integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer;
    do {
        digits[--first] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    size_t length = 0;
    if (integer < 0)
        text[length++] = '-';
    while (first < sizeof digits)
        text[length++] = digits[first++];
    text[length] = '\0';
    return length;
}

static size_t format_word(const char *word, char *text)
{
    return (size_t)(stpcpy(text, word) - text);
}

size_t value_format(Value value, char text[VALUE_TEXT_BYTES])
{
    switch (value.type) {
    case VALUE_INT:
        return format_int(value.integer, text);
    case VALUE_BOOLEAN:
        return format_word(value.boolean ? "true" : "false", text);
    case VALUE_DOUBLE:
        if (isnan(value.real))
            return format_word("NaN", text);
        if (isinf(value.real))
            return format_word(value.real < 0 ? "-Infinity" : "Infinity", text);
        return (size_t)snprintf(text, VALUE_TEXT_BYTES, "%.15g", value.real);
    default:
        return format_word("NULL", text);
    }
}
