#include "diagnose/plan_text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/text.h"

#define FIRST_LINES 32
#define LAST_LINES 8

double plan_text_milliseconds(const List *lines, const char *label)
{
    for (size_t i = lines->count; i-- > 0;) {
        if (str_starts_with(lines->items[i], label))
            return strtod(lines->items[i] + strlen(label), NULL);
    }
    return NAN;
}

/* The length of a name with its schema, either of which may be quoted. 0 if it has no schema. */
static size_t qualified_length(const char *name)
{
    bool quoted = false;
    bool qualified = false;
    size_t length = 0;
    for (; name[length] != '\0' && (quoted || name[length] != ' '); length++) {
        quoted = quoted != (name[length] == '"');
        qualified = qualified || (!quoted && name[length] == '.');
    }
    return qualified && !quoted ? length : 0;
}

/* An index's name comes before the " on ", and may hold those words within its quotes. */
static const char *find_on(const char *scan)
{
    bool quoted = false;
    for (const char *at = scan; *at != '\0'; at++) {
        quoted = quoted != (*at == '"');
        if (!quoted && str_starts_with(at, " on "))
            return at;
    }
    return NULL;
}

char *plan_text_scanned_tables(const List *lines)
{
    Text names = {0};
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i];
        const char *scan = strstr(line, " Scan ");
        const char *on = scan != NULL ? find_on(scan) : NULL;
        const size_t length = on != NULL ? qualified_length(on + 4) : 0;
        if (length > 0 && strstr(on, "(actual ") != NULL)
            text_addf(&names, "%s%.*s", names.length > 0 ? "\n" : "", (int)length, on + 4);
    }
    return text_take(&names);
}

/* Before 17 a subplan's result is written $n too, and is announced as "(returns $n)". */
static bool is_subplan_result(const List *lines, const char *mark, size_t length)
{
    for (size_t i = 0; i < lines->count; i++) {
        const char *at = strstr(lines->items[i], "(returns ");
        while (at != NULL && (at = strchr(at + 1, '$')) != NULL) {
            if (strncmp(at, mark, length) == 0 && !isdigit((unsigned char)at[length]))
                return true;
        }
    }
    return false;
}

bool plan_text_has_parameter(const List *lines)
{
    for (size_t i = 0; i < lines->count; i++) {
        bool quoted = false;
        for (const char *at = lines->items[i]; *at != '\0'; at++) {
            quoted = quoted != (*at == '\'');
            const bool in_name = at > lines->items[i] && str_is_name_char(at[-1]);
            const size_t digits =
                *at == '$' && !quoted && !in_name ? strspn(at + 1, "0123456789") : 0;
            if (digits > 0 && !is_subplan_result(lines, at, digits + 1))
                return true;
        }
    }
    return false;
}

char *plan_text_shortened(const List *lines)
{
    Text text = {0};
    for (size_t i = 0; i < lines->count; i++) {
        if (i == FIRST_LINES && lines->count > FIRST_LINES + LAST_LINES + 1) {
            text_addf(&text, "\n... %zu lines left out ...",
                      lines->count - FIRST_LINES - LAST_LINES);
            i = lines->count - LAST_LINES;
        }
        text_addf(&text, "%s%s", i > 0 ? "\n" : "", lines->items[i]);
    }
    return text_take(&text);
}
