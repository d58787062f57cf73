/* UTF-8 text, read the same way whatever the user's locale. Any thread may call these. */
#ifndef PARTBENCH_BASE_UTF8_H
#define PARTBENCH_BASE_UTF8_H

#include <stdbool.h>
#include <wchar.h>

/* One character, or else one byte that starts none, whose code is WEOF. */
typedef struct {
    wint_t code;
    size_t length;
    size_t width; /* in columns of a fixed-width font */
} Utf8Char;

Utf8Char utf8_first(const char *text);
bool utf8_is_valid(const char *text);

#endif
