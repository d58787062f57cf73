#include "report/labels.h"

#include "base/mem.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static Label with_decimals(double value, int32_t decimals, const char *unit)
{
    Label label = {"-"};
    if (isfinite(value) && fabs(value) < 1e15)
        snprintf(label.text, sizeof label.text, "%.*f%s", decimals, value, unit);
    else if (isfinite(value))
        snprintf(label.text, sizeof label.text, "%.3g%s", value, unit);
    return label;
}

static int32_t decimals_for(double value, int32_t digits)
{
    if (!isfinite(value) || value <= 0)
        return 0;
    return (int32_t)fmin(9, fmax(0, digits - 1 - floor(log10(value))));
}

Label label_figure(double value)
{
    return with_decimals(value, decimals_for(value, 3), "");
}

Label label_count(double value)
{
    return with_decimals(value, 0, "");
}

/* Near 1, tenths of a percent are what a reviewer asks about. */
static int32_t ratio_decimals(double ratio)
{
    return ratio >= 1 && ratio < 1.1 ? 3 : decimals_for(ratio, 3);
}

Label label_ratio(double ratio)
{
    return with_decimals(ratio, ratio_decimals(ratio), "x");
}

Label label_percent(double share)
{
    return with_decimals(100 * share, share > 0 && share < 0.0995 ? 1 : 0, "%");
}

Label label_ms(double ms)
{
    const double value = ms < 1 ? ms * 1000 : ms < 1000 ? ms : ms / 1000;
    return with_decimals(value, decimals_for(value, 3), ms < 1 ? " us" : ms < 1000 ? " ms" : " s");
}

Label label_bytes(double bytes)
{
    if (bytes >= 10240 && bytes < 1e18)
        return number_size((int64_t)bytes);
    return with_decimals(bytes, 0, " bytes");
}

Label label_interval(const Ratio *comparison)
{
    const int32_t decimals = ratio_decimals(comparison->estimate.value);
    Label label = {"-"};
    if (isfinite(comparison->interval.low) && isfinite(comparison->interval.high))
        snprintf(label.text, sizeof label.text, "%.19s-%.19s",
                 with_decimals(comparison->interval.low, decimals, "").text,
                 with_decimals(comparison->interval.high, decimals, "").text);
    return label;
}

Label label_or_status(const ArmAnalysis *arm, Figure figure)
{
    if (arm->figures.ok)
        return label_figure(arm->figures.of[figure]);
    Label label;
    snprintf(label.text, sizeof label.text, "%s", status_name(arm->figures.result->status));
    return label;
}

Label label_statement(const Analysis *analysis, const char *workload, size_t build,
                      size_t statement)
{
    const char *sql = analysis_statement(analysis, workload, build, statement);
    sql += strspn(sql, " \t\n(");
    char word[12] = "";
    for (size_t i = 0; i + 1 < sizeof word && isalpha((unsigned char)sql[i]); i++)
        word[i] = (char)toupper((unsigned char)sql[i]);
    Label label;
    snprintf(label.text, sizeof label.text, "%zu %s", statement + 1,
             word[0] != '\0' ? word : "SQL");
    return label;
}

Tone verdict_tone(Verdict verdict)
{
    static const Tone tones[] = {
        [VERDICT_UNDECIDED] = TONE_MUTED,
        [VERDICT_SAME] = TONE_PLAIN,
        [VERDICT_FASTER] = TONE_GOOD,
        [VERDICT_SLOWER] = TONE_BAD,
    };
    return tones[verdict];
}

const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

char *ratio_describe(const Analysis *analysis, const Ratio *ratio)
{
    const char *build = analysis->builds->items[ratio->build];
    char *cell = cell_name(ratio->point->cell, 0);
    char *baseline = axis_phrase(ratio->baseline->cell, ratio->axis);
    const bool named = analysis->builds->count > 1;
    char *text = str_format("%s%s%s%s%s", named ? build : "", named ? " in " : "", cell,
                            ratio->axis != AXIS_BUILD ? ", against " : "", baseline);
    free(baseline);
    free(cell);
    return text;
}

char *group_describe_shards(const Group *group, Axis axis)
{
    if (group_has_one_host(group))
        return str_copy("");
    Text text = {0};
    text_add(&text, "These cells come from different shards, so a change in tps between them may "
                    "be the hosts':");
    for (size_t i = 0; i < group->count; i++) {
        const char *shard = facts_get(&group->points[i]->record->manifest, "run", "", "shard");
        char *place = axis_phrase(group->points[i]->cell, axis);
        text_addf(&text, " %s from %s%c", place, shard != NULL ? shard : "1/1",
                  i + 1 < group->count ? ',' : '.');
        free(place);
    }
    return text_take(&text);
}
