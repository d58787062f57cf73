#include "report/labels.h"

#include "analysis/choice.h"
#include "base/mem.h"
#include "dataset/design.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIDE_INTERVAL 10.0 /* its high end over its low end */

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
    const double unit = value >= 1000 && isfinite(value) ? pow(10, floor(log10(value)) - 2) : 0;
    return with_decimals(unit > 0 ? round(value / unit) * unit : value, decimals_for(value, 3), "");
}

Label label_count(double value)
{
    return with_decimals(value, 0, "");
}

Label label_amount(double value)
{
    return value < 100 && value != floor(value) ? label_figure(value) : label_count(value);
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
    return with_decimals(100 * share, share > 0 && share < 0.0995 ? 1 + (share < 0.001) : 0, "%");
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

/* As many as the interval resolves. */
static int32_t resolved_decimals(const Ratio *ratio)
{
    const double value = ratio->estimate.value;
    const double half_width = (ratio->interval.high - ratio->interval.low) / 2;
    if (!(half_width > 0 && isfinite(half_width)))
        return ratio_decimals(value);
    const int32_t fewest = decimals_for(value, value >= 1 && value < 2 ? 3 : 2);
    /* No timed ratio repeats to better than 0.1%, and a fourth decimal makes a table too wide. */
    const int64_t most =
        metric_info(ratio->metric)->unit == UNIT_COUNT ? fewest + 2 : number_min(fewest + 1, 3);
    return (int32_t)number_max(fewest, number_min(decimals_for(half_width / 1.5, 1), most));
}

Label label_estimate(const Ratio *ratio)
{
    return with_decimals(ratio->estimate.value, resolved_decimals(ratio), "x");
}

static Label with_two_digits(double value)
{
    Label label;
    snprintf(label.text, sizeof label.text, "%.1e", value);
    const double rounded = strtod(label.text, NULL);
    return rounded > 0 && rounded < 1e-8 ? label
                                         : with_decimals(rounded, decimals_for(rounded, 2), "");
}

/* No one number of decimals suits both ends of a wide interval. */
static Label label_end(const Ratio *ratio, double end)
{
    return ratio->interval.high >= WIDE_INTERVAL * ratio->interval.low
               ? with_two_digits(end)
               : with_decimals(end, resolved_decimals(ratio), "");
}

Label label_interval(const Ratio *ratio)
{
    Label label = {"-"};
    if (isfinite(ratio->interval.low) && isfinite(ratio->interval.high))
        snprintf(label.text, sizeof label.text, "%.19s-%.19s",
                 label_end(ratio, ratio->interval.low).text,
                 label_end(ratio, ratio->interval.high).text);
    return label;
}

Label label_metric(Metric metric, double value)
{
    const MetricUnit unit = metric_info(metric)->unit;
    if (unit == UNIT_PER_SECOND)
        return label_figure(value);
    if (unit == UNIT_BYTES && !isnan(value))
        return label_bytes(value);
    if (unit == UNIT_COUNT)
        return label_amount(value);
    return label_ms(unit == UNIT_US ? value / 1000 : value);
}

const char *label_pooling(Metric metric)
{
    const MetricInfo *info = metric_info(metric);
    return info->is_latency && info->pooling == POOLED_ROUNDS ? ", as a mean of the rounds" : "";
}

Label label_or_status(const ArmAnalysis *arm, Metric metric)
{
    const Figures *figures = &arm->figures;
    if (figures->ok)
        return label_metric(metric, metric == METRIC_TPS ? figures->of[FIGURE_TPS]
                                                         : figures->metrics[metric].value);
    Label label;
    snprintf(label.text, sizeof label.text, "%s", status_name(figures->result->status));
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

Label label_change(const Ratio *ratio)
{
    const double value = ratio->estimate.value;
    const double factor = fmax(value, 1 / value);
    const Label size = factor >= 2 ? with_decimals(factor, decimals_for(factor, 2), " times ")
                                   : with_decimals(100 * fabs(value - 1), factor < 1.1, "% ");
    Label label;
    snprintf(label.text, sizeof label.text, "%.24s%s", ratio_is_a_change(ratio) ? size.text : "",
             verdict_name(ratio->verdict));
    return label;
}

const char *label_build(const Analysis *analysis, size_t build)
{
    const Facts *manifest = analysis->manifest;
    const char *name = analysis->builds->items[build];
    const char *version = facts_get(manifest, KIND_BUILD, name, FACT_VERSION);
    bool named =
        analysis->builds->count > 1 || !(str_equal(name, "master") || str_equal(name, "postgres"));
    const char *naming = str_format("%s=", name);
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++)
        named = named || (str_equal(fact->kind, KIND_ARGUMENT) && strstr(fact->value, naming));
    return named || version == NULL
               ? name
               : str_format("PostgreSQL %.*s", (int)strcspn(version, " "), version);
}

const char *label_verdict(const Ratio *ratio)
{
    const bool dropped = !ratio_is_a_change(ratio) && choice_dropped(ratio_arm(ratio));
    return dropped ? "dropped" : verdict_name(ratio->verdict);
}

Tone verdict_tone(Verdict verdict)
{
    static const Tone tones[] = {
        [VERDICT_UNDECIDED] = TONE_MUTED, [VERDICT_NONE] = TONE_MUTED, [VERDICT_SAME] = TONE_PLAIN,
        [VERDICT_FASTER] = TONE_GOOD,     [VERDICT_SLOWER] = TONE_BAD,
    };
    return tones[verdict];
}

const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

bool is_common_plain_table(const CellAnalysis *point)
{
    const Record *record = point->record;
    if (point->cell->parts != 0 || record->version == 1)
        return false;
    const CellRecord *first = record->cells;
    for (Cell like = *point->cell;; first++) {
        like.scheme = first->cell.scheme;
        if (cell_equal(&like, &first->cell))
            return first->results == record_find(record, point->cell)->results;
    }
}

char *label_design(const CellAnalysis *point)
{
    const Cell *cell = point->cell;
    if (str_equal(cell->scheme, DESIGN_AS_IS))
        return str_copy(DESIGN_AS_IS);
    if (is_common_plain_table(point) ||
        (cell->parts == 0 &&
         facts_get(&point->record->manifest, KIND_RUN, "", FACT_DESIGNS) != NULL))
        return str_copy("plain");
    if (cell->parts == 0 && point->record->version > 1)
        return str_format("%s plain", cell->scheme);
    return str_format("%s%s %d", cell->scheme, strchr(cell->scheme, ' ') != NULL ? "," : "",
                      cell->parts);
}

char *label_baseline(const Ratio *ratio)
{
    const bool as_is =
        ratio->axis == AXIS_PARTS && str_equal(ratio->baseline->cell->scheme, DESIGN_AS_IS);
    return as_is ? str_copy("the table as it is") : axis_phrase(ratio->baseline->cell, ratio->axis);
}

char *arm_describe(const Analysis *analysis, const CellAnalysis *point, size_t build)
{
    const bool plain = is_common_plain_table(point);
    const Axes left_out =
        ~analysis->varying | analysis->dependent |
        (plain && !analysis_compares(analysis, AXIS_SCHEME) ? AXES_OF(AXIS_SCHEME) : 0);
    char *cell = cell_name(point->cell, left_out & (AXES_OF(AXIS_FIRST_VARIED) - 1));
    const bool named = analysis->builds->count > 1 || cell[0] == '\0';
    const char *link = isdigit((unsigned char)cell[0]) ? " with " : " in ";
    return str_format("%s%s%s", named ? label_build(analysis, build) : "",
                      named && cell[0] != '\0' ? link : "", cell);
}

char *ratio_describe(const Analysis *analysis, const Ratio *ratio)
{
    char *arm = arm_describe(analysis, ratio->point, ratio->build);
    char *baseline = label_baseline(ratio);
    return str_format("%s%s%s", arm, ratio->axis != AXIS_BUILD ? ", against " : "", baseline);
}

char *group_describe_shards(const Group *group, Axis axis)
{
    if (group_has_one_host(group))
        return str_copy("");
    Text text = {0};
    text_add(&text, "These cells come from different shards, so a change in tps between them may "
                    "be the hosts':");
    for (size_t i = 0; i < group->count; i++) {
        const char *shard =
            facts_get(&group->points[i]->record->manifest, KIND_RUN, "", FACT_SHARD);
        char *place = axis_phrase(group->points[i]->cell, axis);
        text_addf(&text, " %s from %s%c", place, shard != NULL ? shard : "1/1",
                  i + 1 < group->count ? ',' : '.');
    }
    return text_take(&text);
}
