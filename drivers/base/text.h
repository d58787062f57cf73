/* A growing string, and helpers for C strings. */
#ifndef PARTBENCH_BASE_TEXT_H
#define PARTBENCH_BASE_TEXT_H

#include <stddef.h>

#include "base/error.h"

/* Starts as {0}. */
typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} Text;

void text_add(Text *text, const char *string);
void text_add_bytes(Text *text, const char *bytes, size_t length);
void text_add_char(Text *text, char character);
void text_addf(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds `word` so that a POSIX shell reads it back as one word. */
void text_add_shell_word(Text *text, const char *word);
/* Empties the text and keeps its room. */
void text_clear(Text *text);
/* Never NULL. Valid until the next change. */
const char *text_string(const Text *text) __attribute__((returns_nonnull));
/* Hands over the string and leaves the text empty. */
char *text_take(Text *text) __attribute__((returns_nonnull));
void text_free(Text *text);

char *str_copy(const char *string) __attribute__((returns_nonnull));
char *str_copy_bytes(const char *bytes, size_t length) __attribute__((returns_nonnull));
char *str_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
/* A copy without white space at either end. */
char *str_trimmed(const char *string) __attribute__((returns_nonnull));
char *str_replaced(const char *string, const char *from, const char *to);
/* Frees *slot and stores a copy of `value`, which may be NULL. */
void str_assign(char **slot, const char *value);
bool str_equal(const char *a, const char *b);
/* False if either is NULL, which stands for a value that is not known. */
bool str_known_to_differ(const char *a, const char *b);
bool str_starts_with(const char *string, const char *prefix);
bool str_ends_with(const char *string, const char *suffix);
/* Whether a byte can be part of an SQL or variable name. */
bool str_is_name_char(char character);
/* Whether `word` stands in `string` as a whole name, in any case. */
bool str_has_word(const char *string, const char *word);
/* Whether `word` is one of `words`, which have spaces between them, in any case. */
bool str_is_among(const char *word, const char *words);

#endif
