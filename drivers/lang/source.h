/* A script's text while it is parsed, and messages that name a place in it. */
#ifndef PARTBENCH_LANG_SOURCE_H
#define PARTBENCH_LANG_SOURCE_H

#include <stdint.h>

#include "base/list.h"

/* A script of nothing but mistakes must not bury the first ones. */
#define SOURCE_MAX_WARNINGS 50

typedef struct {
    const char *name;
    const char *text;
    size_t *line_starts;
    size_t line_count;
} Source;

/* Borrows both strings. */
Source source_open(const char *name, const char *text);
void source_close(Source *source);

/* `at` is an offset into the text. Lines and columns count from 1, and columns in characters. */
int32_t source_line(const Source *source, size_t at);
/* Sets an ERROR_INPUT whose detail shows the place. `hint` may be NULL. */
void source_error(const Source *source, size_t at, Error *err, const char *hint, const char *format,
                  ...) PRINTF_LIKE(5, 6);
void source_warn(const Source *source, size_t at, List *warnings, const char *format, ...)
    PRINTF_LIKE(4, 5);

#define FAIL_AT(source, at, err, hint, ...)                                                        \
    (source_error(source, at, err, hint, __VA_ARGS__), false)

/* A length for "%.*s" that keeps a quoted word short, and its characters whole. */
int source_quote_length(const char *word, size_t length);

#endif
