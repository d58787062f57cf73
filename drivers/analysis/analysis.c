#include "analysis/analysis.h"

#include <math.h>

#include "base/number.h"
#include "dataset/design.h"
#include "store/manifest_read.h"

const char *analysis_fact(const Analysis *analysis, const char *name)
{
    const char *value = facts_get(analysis->manifest, KIND_RUN, "", name);
    return value != NULL ? value : "";
}

const char *analysis_statement(const Analysis *analysis, const char *workload, size_t build,
                               size_t statement)
{
    const char *text = manifest_workload_fact(analysis->manifest, KIND_STATEMENT, workload,
                                              analysis->builds->items[build], statement);
    return text != NULL ? text : "";
}

bool analysis_varies(const Analysis *analysis, Axis axis)
{
    return (analysis->varying & AXES_OF(axis)) != 0;
}

bool analysis_compares(const Analysis *analysis, Axis axis)
{
    return (analysis->axes.all & AXES_OF(axis)) != 0;
}

char *analysis_axis_name(const Analysis *analysis, Axis axis)
{
    const Facts *manifest = analysis->manifest;
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++) {
        if (str_equal(fact->kind, KIND_AXIS) && axis_find(analysis->cells, fact->item) == axis)
            return str_copy(fact->item);
    }
    return axis_option_name(analysis->cells, axis);
}

const Ratio *arm_ratio(const ArmAnalysis *arm, Axis axis, Metric metric)
{
    static const Ratio none = {.estimate = {NAN, NAN, 0}, .interval = {NAN, NAN}};
    for (size_t i = 0; i < arm->ratio_count; i++) {
        if (arm->ratios[i].axis == axis && arm->ratios[i].metric == metric)
            return &arm->ratios[i];
    }
    return &none;
}

const ArmAnalysis *ratio_arm(const Ratio *ratio)
{
    return &ratio->point->arms[ratio->build];
}

const ArmAnalysis *ratio_baseline_arm(const Ratio *ratio)
{
    return &ratio->baseline->arms[ratio->axis == AXIS_BUILD ? 0 : ratio->build];
}

char *ratio_baseline_value(const Analysis *analysis, const Ratio *ratio)
{
    if (ratio->axis == AXIS_PARTS && str_equal(ratio->baseline->cell->scheme, DESIGN_AS_IS))
        return str_copy(DESIGN_AS_IS);
    return ratio->axis == AXIS_BUILD ? str_copy(analysis->builds->items[0])
                                     : axis_bare_value(ratio->baseline->cell, ratio->axis);
}

bool ratio_is_a_change(const Ratio *ratio)
{
    return ratio->verdict == VERDICT_FASTER || ratio->verdict == VERDICT_SLOWER;
}

Estimate ratio_gain(const Ratio *ratio)
{
    Estimate gain = ratio->estimate;
    gain.value = metric_is_a_cost(ratio->metric) ? 1 / gain.value : gain.value;
    return gain;
}

Interval ratio_gain_interval(const Ratio *ratio)
{
    const Interval own = ratio->interval;
    return metric_is_a_cost(ratio->metric) ? (Interval){1 / own.high, 1 / own.low} : own;
}

bool analysis_shows(const Analysis *analysis, Metric metric)
{
    return (analysis->shown & (1U << metric)) != 0;
}

Metric analysis_shown_metric(const Analysis *analysis, size_t index)
{
    for (Metric metric = 0; index > 0 && metric < metric_count(); metric++) {
        if (metric != analysis->metric && analysis_shows(analysis, metric) && --index == 0)
            return metric;
    }
    return index == 0 ? analysis->metric : METRIC_NONE;
}
