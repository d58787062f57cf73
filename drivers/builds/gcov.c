#include "builds/gcov.h"

#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"

/* A row is COUNT:NUMBER:TEXT. The count is "-" where there is no code, and "#####" for 0. */
GcovLines gcov_parse(const char *output, const char *name)
{
    static const char source[] = "Source:";
    static const char heading[] = "function ";
    GcovLines lines = {0};
    List rows = {0};
    list_add_split(&rows, output, "\n");
    bool wanted = false;
    const char *function = "";
    for (size_t i = 0; i < rows.count; i++) {
        const char *row = rows.items[i] + strspn(rows.items[i], " ");
        if (str_starts_with(row, heading)) {
            row += strlen(heading);
            function = str_copy_bytes(row, strcspn(row, " "));
            continue;
        }
        const char *colon = row + strspn(row, "0123456789#=*-");
        char *end = NULL;
        const int32_t number = colon[0] == ':' ? (int32_t)strtol(colon + 1, &end, 10) : 0;
        if (end == NULL || end[0] != ':')
            continue;
        if (number == 0 && str_starts_with(end + 1, source))
            wanted = str_equal(path_name(end + 1 + strlen(source)), path_name(name));
        /* Functions that start on one line are listed together, and then each once more. */
        else if (wanted && row[0] != '-' &&
                 (lines.count == 0 || number > lines.items[lines.count - 1].number))
            *MEM_PUSH(lines.items, lines.count) = (GcovLine){.number = number,
                                                             .count = strtoll(row, NULL, 10),
                                                             .function = function,
                                                             .text = end + 1};
        GcovLine *last = wanted && lines.count > 0 ? &lines.items[lines.count - 1] : NULL;
        if (last != NULL && last->function_end == 0 && end[1] == '}')
            last->function_end = number;
    }
    return lines;
}

/* By PostgreSQL's style, in which each line of a comment starts with an asterisk. */
static bool is_code(const char *line)
{
    line += strspn(line, " \t\r");
    if (line[0] == '\0' || str_starts_with(line, "//"))
        return false;
    if (!str_starts_with(line, "/*") && (line[0] != '*' || strchr(" \t/-", line[1]) == NULL))
        return true;
    const char *end = strstr(line, "*/");
    return end != NULL && end[2 + strspn(end + 2, " \t\r")] != '\0';
}

typedef struct {
    int32_t first; /* the first line that it adds, or the one after what it deletes */
    int32_t end;
    int32_t added; /* lines of code */
    int32_t removed;
} Hunk;

/* Gives whether it marked any. */
static bool mark_hunk(GcovLines *lines, const Hunk *hunk)
{
    size_t start = 0;
    while (start < lines->count && lines->items[start].number < hunk->first)
        start++;
    size_t next = start;
    for (; next < lines->count && lines->items[next].number < hunk->end; next++)
        lines->items[next].changed = true;
    if (next > start)
        return true;
    if (hunk->removed == 0 || start == 0)
        return false;
    GcovLine *before = &lines->items[start - 1];
    const bool goes_on = start < lines->count && str_equal(before->function, before[1].function);
    if (!goes_on && before->function_end < hunk->first)
        return false;
    before->changed = true;
    if (goes_on && hunk->added == 0)
        before[1].changed = true;
    return true;
}

/* From "@@ -1,2 +3,4 @@". A count of 1 is left out, and one of 0 goes with the line before. */
static Hunk read_header(const char *row)
{
    const char *plus = strchr(row, '+');
    char *end = NULL;
    const int32_t first = plus != NULL ? (int32_t)strtol(plus + 1, &end, 10) : 0;
    const int32_t count = end != NULL && end[0] == ',' ? (int32_t)strtol(end + 1, NULL, 10) : 1;
    return (Hunk){.first = first + (count == 0), .end = first + (count == 0) + count};
}

int32_t gcov_mark_changes(GcovLines *lines, const char *diff)
{
    List rows = {0};
    list_add_split(&rows, diff, "\n");
    int32_t unmarked = 0;
    for (size_t i = 0; i < rows.count;) {
        const char *row = rows.items[i++];
        if (!str_starts_with(row, "@@ "))
            continue;
        Hunk hunk = read_header(row);
        for (; i < rows.count && rows.items[i][0] != '@'; i++) {
            hunk.added += rows.items[i][0] == '+' && is_code(rows.items[i] + 1);
            hunk.removed += rows.items[i][0] == '-' && is_code(rows.items[i] + 1);
        }
        if (hunk.added + hunk.removed > 0 && !mark_hunk(lines, &hunk))
            unmarked += (int32_t)number_max(hunk.added, hunk.removed);
    }
    return unmarked;
}
