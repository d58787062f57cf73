#include "base/conf.h"

#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"

/* Adds what the text after a backslash stands for, and gives how much of it that took. */
static size_t add_escape(Text *value, const char *at)
{
    static const char letters[] = "bfnrt";
    const char *letter = strchr(letters, *at);
    int code = 0;
    size_t digits = 0;
    for (; digits < 3 && at[digits] >= '0' && at[digits] <= '7'; digits++)
        code = code * 8 + at[digits] - '0';
    if (digits == 0)
        code = letter != NULL ? "\b\f\n\r\t"[letter - letters] : *at;
    text_add_char(value, (char)code);
    return digits > 0 ? digits : 1;
}

static char *read_value(const char *at)
{
    Text value = {0};
    const char quote = *at;
    if (quote != '\'' && quote != '"') {
        size_t length = strcspn(at, "#");
        while (length > 0 && strchr(" \t", at[length - 1]) != NULL)
            length--;
        return str_copy_bytes(at, length);
    }
    for (at++; *at != '\0' && (*at != quote || at[1] == quote);) {
        if (quote == '\'' && *at == '\\' && at[1] != '\0') {
            at += 1 + add_escape(&value, at + 1);
        } else {
            text_add_char(&value, *at);
            at += *at == quote ? 2 : 1;
        }
    }
    if (*at == quote && strcspn(at + 1, "#") == strspn(at + 1, " \t"))
        return text_take(&value);
    text_free(&value);
    return NULL;
}

bool conf_read(const char *path, ConfVisitor *visit, void *context, Error *err)
{
    char *text = file_read_text(path, MEGABYTE, err);
    bool ok = text != NULL;
    char *unread = text;
    for (int32_t number = 1; ok && unread != NULL; number++) {
        char *name = strsep(&unread, "\n");
        name += strspn(name, " \t");
        if (*name == '\0' || *name == '#')
            continue;
        char *end = name + strcspn(name, " \t=");
        const char *rest = end + strspn(end, " \t");
        char *typed = str_trimmed(rest + (*rest == '='));
        char *value = read_value(typed);
        *end = '\0';
        ok = visit(&(ConfEntry){path, number, name, value, typed}, context, err);
        if (!ok)
            error_context(err, "%s:%d", path, number);
        mem_free(value);
        mem_free(typed);
    }
    mem_free(text);
    return ok;
}

static bool add_setting(const ConfEntry *entry, void *settings, Error *err)
{
    if (entry->name[0] == '\0' || entry->value == NULL || strcspn(entry->typed, "#") == 0)
        return FAIL_HINT(err, ERROR_INPUT, "Write name = value, or name = 'value'.",
                         "could not read the setting \"%s\"", entry->name);
    pairs_set(settings, entry->name, entry->value);
    return true;
}

bool conf_read_settings(const char *path, Pairs *settings, Error *err)
{
    return conf_read(path, add_setting, settings, err);
}
