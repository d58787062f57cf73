#include "replay/log_entry.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define FEWEST_CSV_COLUMNS 23 /* as in release 9.0. Later ones add to the end */
#define JSON_SPACE " \t\r\n"

/* Where each format has the field. Columns count from 0. */
static const struct {
    size_t column;
    const char *key;
} places[FIELD_COUNT] = {
    [FIELD_SESSION] = {5, "session_id"},   [FIELD_SEVERITY] = {11, "error_severity"},
    [FIELD_MESSAGE] = {13, "message"},     [FIELD_DETAIL] = {14, "detail"},
    [FIELD_STATEMENT] = {19, "statement"},
};

void log_entry_clear(LogEntry *entry)
{
    for (LogField field = 0; field < FIELD_COUNT; field++)
        text_clear(&entry->fields[field]);
}

const char *log_entry_field(const LogEntry *entry, LogField field)
{
    return text_string(&entry->fields[field]);
}

bool log_entry_starts_csv(const char *line)
{
    static const char pattern[] = "0000-00-00 00:00:00";
    line += *line == '"';
    for (const char *at = pattern; *at != '\0'; at++, line++) {
        if (*at == '0' ? !isdigit((unsigned char)*line) : *line != *at)
            return false;
    }
    return strchr(line, ',') != NULL && strcspn(line, ",") < strlen(".000 +00:00:00\"");
}

/* `out` is NULL for a field that is not wanted. */
static void add_to(Text *out, const char *bytes, size_t length)
{
    if (out != NULL)
        text_add_bytes(out, bytes, length);
}

/* Gives what follows the value, or NULL if its quote is not closed. */
static const char *read_csv_value(const char *at, Text *out)
{
    if (*at != '"') {
        const size_t length = strcspn(at, ",\"\n");
        add_to(out, at, length);
        return at + length;
    }
    for (const char *quote; (quote = strchr(++at, '"')) != NULL; at = quote + 1) {
        add_to(out, at, (size_t)(quote - at) + (quote[1] == '"'));
        if (quote[1] != '"')
            return quote + 1;
    }
    return NULL;
}

bool log_entry_from_csv(LogEntry *entry, const char *record)
{
    log_entry_clear(entry);
    const char *at = record;
    for (size_t column = 0;; column++, at++) {
        LogField field = 0;
        while (field < FIELD_COUNT && places[field].column != column)
            field++;
        at = read_csv_value(at, field < FIELD_COUNT ? &entry->fields[field] : NULL);
        if (at == NULL || *at != ',')
            return at != NULL && at[strspn(at, "\n")] == '\0' && column + 1 >= FEWEST_CSV_COLUMNS &&
                   log_entry_starts_csv(record);
    }
}

static bool read_code_unit(const char *digits, uint32_t *unit)
{
    char hex[5] = {0};
    if (strspn(digits, "0123456789abcdefABCDEF") < 4)
        return false;
    *unit = (uint32_t)strtoul(memcpy(hex, digits, 4), NULL, 16);
    return true;
}

static void add_code_point(Text *out, uint32_t code)
{
    static const uint32_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    const size_t more = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    char bytes[4];
    for (size_t i = more; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3F));
    bytes[0] = (char)(leads[more] | code);
    add_to(out, bytes, more + 1);
}

/* `at` follows a backslash. */
static const char *read_json_escape(const char *at, Text *out)
{
    static const char letters[] = "\"\\/bfnrt";
    const char *letter = *at != '\0' ? strchr(letters, *at) : NULL;
    if (letter != NULL) {
        add_to(out, &"\"\\/\b\f\n\r\t"[letter - letters], 1);
        return at + 1;
    }
    uint32_t code = 0;
    uint32_t low = 0;
    if (*at != 'u' || !read_code_unit(at + 1, &code) || code == 0)
        return NULL;
    at += strlen("u0000");
    if (code >> 10 == 0xD800 >> 10 && str_starts_with(at, "\\u") && read_code_unit(at + 2, &low)) {
        code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
        at += strlen("\\u0000");
    }
    add_code_point(out, code);
    return at;
}

/* The server writes only strings and numbers. Gives what follows the value, or NULL. */
static const char *read_json_value(const char *at, Text *out)
{
    at += strspn(at, JSON_SPACE);
    const size_t bare = strcspn(at, ",}{[\"");
    if (*at != '"')
        return bare > 0 ? at + bare : NULL;
    for (at++; at != NULL && *at != '"';) {
        const size_t length = strcspn(at, "\"\\");
        add_to(out, at, length);
        at += length;
        at = *at == '\0' ? NULL : *at == '\\' ? read_json_escape(at + 1, out) : at;
    }
    return at != NULL ? at + 1 + strspn(at + 1, JSON_SPACE) : NULL;
}

bool log_entry_from_json(LogEntry *entry, const char *line)
{
    log_entry_clear(entry);
    const char *at = line + strspn(line, JSON_SPACE);
    for (char before = '{'; at != NULL && *at == before; before = ',') {
        const char *key = at + 1 + strspn(at + 1, JSON_SPACE);
        if (*key != '"' || (at = read_json_value(key, NULL)) == NULL || *at != ':')
            return false;
        LogField field = 0;
        while (field < FIELD_COUNT && !(str_starts_with(key + 1, places[field].key) &&
                                        key[1 + strlen(places[field].key)] == '"'))
            field++;
        at = read_json_value(at + 1, field < FIELD_COUNT ? &entry->fields[field] : NULL);
    }
    return at != NULL && at > line && *at == '}' && at[1 + strspn(at + 1, JSON_SPACE)] == '\0';
}
