#include "report/plot_data.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/list.h"
#include "base/mem.h"
#include "report/text_width.h"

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
    char *clean = text_clean(text, true);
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
}

void plot_data_add(PlotData *data, const PlotRow *mark)
{
    if (data->csv.length == 0)
        text_add(&data->csv, "role,panel,series,x,y,low,high,text\n");
    text_addf(&data->csv, "%s,%zu,%zu,", mark->role, data->panel, mark->series);
    const double numbers[] = {mark->x, mark->y, mark->low, mark->high};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (isfinite(numbers[i]))
            text_addf(&data->csv, "%.6g", numbers[i]);
        text_add_char(&data->csv, ',');
    }
    if (mark->text != NULL)
        add_field(&data->csv, mark->text);
    text_add_char(&data->csv, '\n');
}

void plot_data_add_text(PlotData *data, const char *role, size_t series, double x, double y,
                        const char *text)
{
    plot_data_add(data, &(PlotRow){role, series, x, y, NAN, NAN, text});
}

void plot_data_add_panel(PlotData *data, const char *title, size_t width)
{
    List lines = text_folded(title, width);
    Text folded = {0};
    size_t shown = 0;
    for (; shown < lines.count && shown < MOST_TITLE_LINES; shown++) {
        char *line = text_shortened(lines.items[shown], width);
        text_addf(&folded, "%s%s", shown > 0 ? "\n" : "", line);
    }
    text_add(&folded, shown < lines.count ? "..." : "");
    data->panel++;
    plot_data_add_text(data, "panel", 0, NAN, (double)shown, text_string(&folded));
}
