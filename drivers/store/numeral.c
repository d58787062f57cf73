#include "store/numeral.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/number.h"
#include "base/text.h"

#define LONGEST_NUMERAL 63

/* The length of the thousands separator at `at`, or 0. */
static size_t separator_length(const char *at, char mark)
{
    static const char *const others[] = {" ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99"};
    if (*at == (mark == '.' ? ',' : '.'))
        return 1;
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (str_starts_with(at, others[i]))
            return strlen(others[i]);
    }
    return 0;
}

static size_t digit_count(const char *at)
{
    return strspn(at, "0123456789");
}

static double reading(const char *at, char mark)
{
    char plain[LONGEST_NUMERAL + 1];
    size_t length = 0;
    if (*at == '-' || *at == '+')
        plain[length++] = *at++;
    const size_t leading = digit_count(at);
    const bool may_group = leading >= 1 && leading <= 3 && *at != '0' && !strpbrk(at, "eE");
    for (size_t run = leading; run > 0;) {
        memcpy(plain + length, at, run);
        length += run;
        at += run;
        const size_t separator = may_group ? separator_length(at, mark) : 0;
        run = separator > 0 && digit_count(at + separator) == 3 ? 3 : 0;
        at += run > 0 ? separator : 0;
    }
    if (*at == mark) {
        plain[length++] = '.';
        at++;
    }
    if (strchr(at, '.') != NULL)
        return NAN;
    memcpy(plain + length, at, strlen(at) + 1);
    double value = 0;
    return number_parse_real(plain, &value) ? value : NAN;
}

Readings numeral_readings(const char *text)
{
    const bool may_be_number = isdigit((unsigned char)text[0]) || strspn(text, "+-.,") > 0;
    if (!may_be_number || strlen(text) > LONGEST_NUMERAL)
        return (Readings){NAN, NAN};
    return (Readings){.with_point = reading(text, '.'), .with_comma = reading(text, ',')};
}

bool numeral_hides_digits(const char *text)
{
    const char *exponent = strpbrk(text, "eE");
    if (exponent == NULL)
        return false;
    const char *mark = strpbrk(text, ".,");
    const size_t decimals = mark != NULL ? digit_count(mark + 1) : 0;
    return number_int_or(exponent + 1, 0) > (int64_t)decimals;
}
