#include "lang/source.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/mem.h"
#include "base/text.h"

enum { QUOTE_BYTES = 70 };

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

Source source_open(const char *name, const char *text)
{
    Source source = {.name = name, .text = text};
    *MEM_PUSH(source.line_starts, source.line_count) = 0;
    for (const char *at = strchr(text, '\n'); at != NULL; at = strchr(at + 1, '\n'))
        *MEM_PUSH(source.line_starts, source.line_count) = (size_t)(at + 1 - text);
    return source;
}

void source_close(Source *source)
{
    *source = (Source){0};
}

int32_t source_line(const Source *source, size_t at)
{
    size_t low = 1;
    size_t high = source->line_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (source->line_starts[middle] <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return (int32_t)low;
}

int source_quote_length(const char *word, size_t length)
{
    if (length <= QUOTE_BYTES)
        return (int)length;
    int shown = QUOTE_BYTES;
    while (shown > 0 && continues_character(word[shown]))
        shown--;
    return shown;
}

static char *describe(const Source *source, size_t at, const char *format, va_list args)
    PRINTF_LIKE(3, 0);
static char *describe(const Source *source, size_t at, const char *format, va_list args)
{
    const int32_t line = source_line(source, at);
    size_t column = 1;
    for (size_t i = source->line_starts[line - 1]; i < at; i++)
        column += continues_character(source->text[i]) ? 0 : 1;
    char what[512];
    vsnprintf(what, sizeof what, format, args);
    return str_format("%s:%d:%zu: %s", source->name, line, column, what);
}

/* The line around `at`, with a caret under it. */
static char *excerpt(const Source *source, size_t at)
{
    const char *text = source->text;
    size_t from = source->line_starts[source_line(source, at) - 1];
    if (at - from > QUOTE_BYTES)
        from = at - QUOTE_BYTES;
    while (from < at && continues_character(text[from]))
        from++;
    Text shown = {0};
    text_addf(&shown, "%.*s%.*s\n", (int)(at - from), text + from,
              source_quote_length(text + at, strcspn(text + at, "\n")), text + at);
    for (size_t i = from; i < at; i++) {
        if (!continues_character(text[i]))
            text_add_char(&shown, text[i] == '\t' ? '\t' : ' ');
    }
    text_add_char(&shown, '^');
    return text_take(&shown);
}

void source_error(const Source *source, size_t at, Error *err, const char *hint, const char *format,
                  ...)
{
    va_list args;
    va_start(args, format);
    char *message = describe(source, at, format, args);
    va_end(args);
    char *detail = excerpt(source, at);
    error_set(err, ERROR_INPUT, "%s", message);
    error_detail(err, "%s", detail);
    if (hint != NULL)
        error_hint(err, "%s", hint);
}

void source_warn(const Source *source, size_t at, List *warnings, const char *format, ...)
{
    if (warnings->count >= SOURCE_MAX_WARNINGS)
        return;
    va_list args;
    va_start(args, format);
    list_add_owned(warnings, describe(source, at, format, args));
    va_end(args);
}
