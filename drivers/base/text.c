#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/mem.h"

static void reserve(Text *text, size_t extra)
{
    if (text->data != NULL && text->length + extra < text->capacity)
        return;
    text->capacity = 2 * (text->length + extra) + 16;
    text->data = mem_resize(text->data, text->capacity, 1);
}

void text_add_bytes(Text *text, const char *bytes, size_t length)
{
    reserve(text, length);
    if (length > 0)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_add(Text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_add_char(Text *text, char character)
{
    text_add_bytes(text, &character, 1);
}

static void add_formatted(Text *text, const char *format, va_list args) PRINTF_LIKE(2, 0);
static void add_formatted(Text *text, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    char small[256];
    const int length = vsnprintf(small, sizeof small, format, args);
    if (length >= (int)sizeof small) {
        reserve(text, (size_t)length);
        vsnprintf(text->data + text->length, (size_t)length + 1, format, again);
        text->length += (size_t)length;
    } else if (length >= 0) {
        text_add_bytes(text, small, (size_t)length);
    }
    va_end(again);
}

void text_addf(Text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_formatted(text, format, args);
    va_end(args);
}

void text_add_shell_word(Text *text, const char *word)
{
    bool plain = word[0] != '\0';
    for (const char *at = word; *at != '\0'; at++)
        plain = plain && (isalnum((unsigned char)*at) || strchr("_-+=.,:/@%", *at) != NULL);
    if (plain) {
        text_add(text, word);
        return;
    }
    char *quoted = str_replaced(word, "'", "'\\''");
    text_addf(text, "'%s'", quoted);
    mem_free(quoted);
}

void text_clear(Text *text)
{
    text->length = 0;
    if (text->data != NULL)
        text->data[0] = '\0';
}

const char *text_string(const Text *text)
{
    return text->data != NULL ? text->data : "";
}

char *text_take(Text *text)
{
    char *string = text->data != NULL ? text->data : str_copy("");
    *text = (Text){0};
    return string;
}

void text_free(Text *text)
{
    mem_free(text->data);
    *text = (Text){0};
}

char *str_copy_bytes(const char *bytes, size_t length)
{
    char *copy = mem_alloc(length + 1, 1);
    memcpy(copy, bytes, length);
    return copy;
}

char *str_copy(const char *string)
{
    return str_copy_bytes(string, strlen(string));
}

char *str_format(const char *format, ...)
{
    Text text = {0};
    va_list args;
    va_start(args, format);
    add_formatted(&text, format, args);
    va_end(args);
    return text_take(&text);
}

char *str_trimmed(const char *string)
{
    while (isspace((unsigned char)*string))
        string++;
    size_t length = strlen(string);
    while (length > 0 && isspace((unsigned char)string[length - 1]))
        length--;
    return str_copy_bytes(string, length);
}

char *str_replaced(const char *string, const char *from, const char *to)
{
    Text text = {0};
    const char *found = NULL;
    while (from[0] != '\0' && (found = strstr(string, from)) != NULL) {
        text_add_bytes(&text, string, (size_t)(found - string));
        text_add(&text, to);
        string = found + strlen(from);
    }
    text_add(&text, string);
    return text_take(&text);
}

void str_assign(char **slot, const char *value)
{
    char *copy = value != NULL ? str_copy(value) : NULL;
    mem_free(*slot);
    *slot = copy;
}

bool str_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool str_known_to_differ(const char *a, const char *b)
{
    return a != NULL && b != NULL && !str_equal(a, b);
}

bool str_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool str_ends_with(const char *string, const char *suffix)
{
    const size_t length = strlen(string);
    const size_t tail = strlen(suffix);
    return length >= tail && str_equal(string + length - tail, suffix);
}

bool str_is_name_char(char character)
{
    const unsigned char byte = (unsigned char)character;
    return isalnum(byte) || byte == '_' || byte >= 0x80;
}

bool str_has_word(const char *string, const char *word)
{
    const size_t length = strlen(word);
    for (const char *at = string; *at != '\0'; at++) {
        if ((at == string || !str_is_name_char(at[-1])) && strncasecmp(at, word, length) == 0 &&
            !str_is_name_char(at[length]))
            return true;
    }
    return false;
}

bool str_is_among(const char *word, const char *words)
{
    const size_t length = strlen(word);
    for (const char *at = words; *at != '\0'; at += strspn(at, " ")) {
        const size_t span = strcspn(at, " ");
        if (span == length && strncasecmp(at, word, length) == 0)
            return true;
        at += span;
    }
    return false;
}
