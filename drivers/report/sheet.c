#include "report/sheet.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/list.h"
#include "base/mem.h"
#include "report/glyphs.h"

#define MOST_TITLE_LINES 3

/*
 * An invisible space goes where gnuplot would read on: its SVG terminal takes "&#x" and "\U+" for
 * character references, and version 5 takes a fourth digit into an octal escape.
 */
static bool needs_break(const char *at, bool escaped)
{
    return *at == '\\' || str_starts_with(at, "&#") || (escaped && isdigit((unsigned char)at[1]));
}

/*
 * gnuplot ends a string at a comma or a quote even inside quotes. It does read octal escapes, which
 * also hide a formula from a spreadsheet.
 */
static void add_field(Text *csv, const char *text)
{
    char *clean = glyphs_clean(text, true);
    for (const char *at = clean; *at != '\0'; at++) {
        const bool escaped = strchr(at == clean ? "=+-@ ,\"\\\t" : ",\"\\\t", *at) != NULL;
        if (escaped)
            text_addf(csv, "\\%03o", (unsigned)*at);
        else if (*at == '\n')
            text_add(csv, "\\n");
        else
            text_add_char(csv, *at);
        if (needs_break(at, escaped))
            text_add(csv, "\xE2\x80\x8B");
    }
    free(clean);
}

void sheet_add(Sheet *sheet, const Mark *mark)
{
    if (sheet->csv.length == 0)
        text_add(&sheet->csv, "role,panel,series,x,y,low,high,text\n");
    text_addf(&sheet->csv, "%s,%zu,%zu,", mark->role, sheet->panel, mark->series);
    const double numbers[] = {mark->x, mark->y, mark->low, mark->high};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (isfinite(numbers[i]))
            text_addf(&sheet->csv, "%.6g", numbers[i]);
        text_add_char(&sheet->csv, ',');
    }
    if (mark->text != NULL)
        add_field(&sheet->csv, mark->text);
    text_add_char(&sheet->csv, '\n');
}

void sheet_add_text(Sheet *sheet, const char *role, size_t series, double x, double y,
                    const char *text)
{
    sheet_add(sheet, &(Mark){role, series, x, y, NAN, NAN, text});
}

void sheet_add_panel(Sheet *sheet, const char *title, size_t width)
{
    List lines = glyphs_folded(title, width);
    Text folded = {0};
    size_t shown = 0;
    for (; shown < lines.count && shown < MOST_TITLE_LINES; shown++) {
        char *line = glyphs_shortened(lines.items[shown], width);
        text_addf(&folded, "%s%s", shown > 0 ? "\n" : "", line);
        free(line);
    }
    text_add(&folded, shown < lines.count ? "..." : "");
    sheet->panel++;
    sheet_add_text(sheet, "panel", 0, NAN, (double)shown, text_string(&folded));
    text_free(&folded);
    list_free(&lines);
}
