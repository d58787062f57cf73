#include "report/as_json.h"

#include <math.h>
#include <string.h>

#include "plan/cell_name.h"
#include "report/text_width.h"

/* Takes over the value. Cleaning leaves no control character to escape. */
static void add_member(Text *out, const char *name, char *value)
{
    char *clean = text_clean(value, false);
    text_addf(out, "\"%s\": \"", name);
    for (const char *at = clean; *at != '\0'; at++)
        text_addf(out, "%s%c", strchr("\"\\", *at) != NULL ? "\\" : "", *at);
    text_add_char(out, '"');
}

/* The whole cell is in it, so that it does not change when the matrix gains an axis. */
static char *name_of(const Analysis *analysis, const Ratio *ratio)
{
    char *cell = cell_name(ratio->point->cell, analysis->dependent);
    char *axis = analysis_axis_name(analysis, ratio->axis);
    char *baseline = ratio_baseline_value(analysis, ratio);
    return str_format("%s: %s against %s %s, %s", cell, analysis->builds->items[ratio->build], axis,
                      baseline, metric_name(ratio->metric));
}

static void add_ratio(Text *out, const Analysis *analysis, const Ratio *ratio)
{
    const Interval interval = ratio_gain_interval(ratio);
    const bool bounded = isfinite(interval.high - interval.low);
    text_add(out, "  {");
    add_member(out, "name", name_of(analysis, ratio));
    text_addf(out, ", \"unit\": \"x\", \"value\": %.6g, ", ratio_gain(ratio).value);
    add_member(out, "range",
               bounded ? str_format("%.6g to %.6g", interval.low, interval.high) : str_copy(""));
    text_add(out, ", ");
    Text extra = {0};
    text_add(&extra, verdict_name(ratio->verdict));
    if (bounded)
        text_addf(&extra, "; 95%% interval %.6g to %.6g", interval.low, interval.high);
    if (ratio->withheld != NULL)
        text_addf(&extra, "; %s", ratio->withheld);
    text_add(&extra, ratio->paired ? "" : "; unpaired");
    add_member(out, "extra", text_take(&extra));
    text_add_char(out, '}');
}

char *analysis_as_json(const Analysis *analysis)
{
    Text out = {0};
    size_t count = 0;
    text_add_char(&out, '[');
    for (size_t i = 0; i < analysis->ratio_count; i++) {
        const Ratio *ratio = &analysis->ratios[i];
        if (!isfinite(ratio_gain(ratio).value) || !analysis_shows(analysis, ratio->metric))
            continue;
        text_add(&out, count++ > 0 ? ",\n" : "\n");
        add_ratio(&out, analysis, ratio);
    }
    text_add(&out, count > 0 ? "\n]\n" : "]\n");
    return text_take(&out);
}
