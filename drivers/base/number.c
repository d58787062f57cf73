#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Gives the rest of the string after a leading integer, or NULL. */
static const char *leading_int(const char *string, int64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoll(string, &end, 10);
    return errno == 0 && end != string && !isspace((unsigned char)string[0]) ? end : NULL;
}

static const char *leading_real(const char *string, double *value)
{
    char *end = NULL;
    *value = strtod(string, &end);
    const bool decimal = (size_t)(end - string) <= strspn(string, "+-.0123456789eE");
    return end != string && decimal && isfinite(*value) ? end : NULL;
}

bool number_parse_int(const char *string, int64_t *value)
{
    const char *rest = leading_int(string, value);
    return rest != NULL && *rest == '\0';
}

bool number_parse_count(const char *string, int64_t *value)
{
    const char *rest = leading_int(string, value);
    if (rest != NULL && strcasecmp(rest, "k") == 0)
        return !__builtin_mul_overflow(*value, 1000, value);
    return rest != NULL && *rest == '\0';
}

bool number_parse_real(const char *string, double *value)
{
    const char *rest = leading_real(string, value);
    return rest != NULL && *rest == '\0';
}

bool number_parse_size(const char *string, int64_t *bytes)
{
    static const char units[] = "kmgt";
    double value = 0;
    const char *rest = leading_real(string, &value);
    if (rest == NULL)
        return false;
    rest += strspn(rest, " ");
    const char *unit = *rest != '\0' ? strchr(units, tolower((unsigned char)*rest)) : NULL;
    if (unit == NULL ||
        (rest[1] != '\0' && strcasecmp(rest + 1, "b") != 0 && strcasecmp(rest + 1, "ib") != 0))
        return false;
    value = ldexp(value, 10 * (int)(unit - units + 1));
    if (value < 0 || value > 0x1p60)
        return false;
    *bytes = (int64_t)value;
    return true;
}

int64_t number_int_or(const char *string, int64_t fallback)
{
    int64_t value = 0;
    return string != NULL && number_parse_int(string, &value) ? value : fallback;
}

Label number_int(int64_t value)
{
    Label label;
    snprintf(label.text, sizeof label.text, "%" PRId64, value);
    return label;
}

Label number_real(double value)
{
    Label label;
    snprintf(label.text, sizeof label.text, "%.6g", value);
    return label;
}

Label number_size(int64_t bytes)
{
    Label label;
    if (bytes >= GIGABYTE)
        snprintf(label.text, sizeof label.text, "%.1f GB", (double)bytes / (double)GIGABYTE);
    else if (bytes >= MEGABYTE)
        snprintf(label.text, sizeof label.text, "%.0f MB", (double)bytes / (double)MEGABYTE);
    else
        snprintf(label.text, sizeof label.text, "%.0f kB", (double)bytes / 1024);
    return label;
}

Label number_duration(double seconds)
{
    Label label;
    const int32_t whole = (int32_t)fmin(fmax(round(seconds), 0), INT32_MAX);
    if (whole >= 3600)
        snprintf(label.text, sizeof label.text, "%d h %d min", whole / 3600, whole % 3600 / 60);
    else if (whole >= 60)
        snprintf(label.text, sizeof label.text, "%d min %d s", whole / 60, whole % 60);
    else
        snprintf(label.text, sizeof label.text, "%d s", whole);
    return label;
}
