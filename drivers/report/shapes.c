#include "report/shapes.h"

#include <math.h>

#include "base/mem.h"
#include "report/labels.h"

#define MOST_SIDE_BY_SIDE 5 /* columns that fit in a mail */

static const char *const shape_names[] = {
    [SHAPE_BUILDS] = "builds",
    [SHAPE_CLIENTS] = "clients",
    [SHAPE_LATENCY] = "latency",
    [SHAPE_DEADLOCKS] = "deadlocks",
};

static bool find_shape(const char *name, Shape *shape)
{
    for (Shape candidate = 0; candidate < COUNT_OF(shape_names); candidate++) {
        if (str_equal(name, shape_names[candidate])) {
            *shape = candidate;
            return true;
        }
    }
    return false;
}

static bool has_deadlocks(const Analysis *analysis)
{
    for (size_t i = 0; i < analysis->point_count; i++) {
        for (size_t build = 0; build < analysis->builds->count; build++) {
            if (analysis->points[i].arms[build].figures.of[FIGURE_DEADLOCKS] > 0)
                return true;
        }
    }
    return false;
}

bool shape_choose(const Analysis *analysis, const Published *published, const char *shape,
                  View *view, Error *err)
{
    *view = (View){analysis,         published, SHAPE_BUILDS, analysis->axes.of_tables,
                   analysis->metric, false};
    const bool about_deadlocks = find_shape(analysis_fact(analysis, FACT_SHAPE), &view->shape) &&
                                 view->shape == SHAPE_DEADLOCKS;
    if (shape != NULL && !find_shape(shape, &view->shape))
        return FAIL_HINT(err, ERROR_INPUT, "Use builds, clients, latency or deadlocks.",
                         "there is no table shape \"%s\"", shape);
    view->deadlocks = about_deadlocks || view->shape == SHAPE_DEADLOCKS || has_deadlocks(analysis);
    return true;
}

static bool has_several_schemes(const Group *group)
{
    for (size_t i = 1; i < group->count; i++) {
        if (!str_equal(group->points[0]->cell->scheme, group->points[i]->cell->scheme))
            return true;
    }
    return false;
}

/* Every table is made with a column for each cell, and most are then turned. */
static Table start_table(const Group *group, Axis axis)
{
    Table table = {0};
    const bool listed =
        facts_get(&group->points[0]->record->manifest, KIND_RUN, "", FACT_DESIGNS) != NULL;
    const bool designs = axis == AXIS_PARTS && has_several_schemes(group);
    char *name = axis >= AXIS_SETTINGS ? axis_option_name(group->points[0]->cell, axis)
                                       : str_copy(axis_name(axis));
    table_row(&table, "%s", designs && listed ? "design" : name);
    for (size_t i = 0; i < group->count; i++) {
        char *value = designs ? label_design(group->points[i])
                              : axis_bare_value(group->points[i]->cell, axis);
        table_add(&table, TONE_PLAIN, value);
    }
    return table;
}

static Table turned(Table table)
{
    return table_transposed(&table);
}

static void add_metric(Table *table, const Group *group, size_t build, Metric metric)
{
    for (size_t i = 0; i < group->count; i++) {
        const ArmAnalysis *arm = &group->points[i]->arms[build];
        table_add(table,
                  arm->figures.ok                                 ? TONE_PLAIN
                  : arm->figures.result->status == STATUS_SKIPPED ? TONE_MUTED
                                                                  : TONE_BAD,
                  label_or_status(arm, metric).text);
    }
}

static void add_figure(Table *table, const Group *group, size_t build, Figure figure,
                       Label (*label)(double))
{
    for (size_t i = 0; i < group->count; i++)
        table_add(table, TONE_PLAIN, label(group->points[i]->arms[build].figures.of[figure]).text);
}

/* Fills the row that was started, and adds the intervals and the verdicts below it. */
static void add_ratios(Table *table, const Group *group, size_t build, Axis axis, Metric metric)
{
    for (size_t i = 0; i < group->count; i++) {
        const Ratio *ratio = arm_ratio(&group->points[i]->arms[build], axis, metric);
        const Tone tone = verdict_tone(ratio->verdict);
        table_add(table, tone == TONE_MUTED ? TONE_PLAIN : tone, label_estimate(ratio).text);
    }
    table_row(table, "95%% interval");
    for (size_t i = 0; i < group->count; i++)
        table_add(table, TONE_MUTED,
                  label_interval(arm_ratio(&group->points[i]->arms[build], axis, metric)).text);
    table_row(table, "verdict");
    for (size_t i = 0; i < group->count; i++) {
        const Ratio *ratio = arm_ratio(&group->points[i]->arms[build], axis, metric);
        table_add(table, verdict_tone(ratio->verdict),
                  isnan(ratio->estimate.value) ? "-" : label_verdict(ratio));
    }
}

static void add_ratios_along(Table *table, const View *view, const Group *group, size_t build)
{
    const Axis axis = view->axis;
    char *first = axis_bare_value(group->points[0]->cell, axis);
    if (view->analysis->tied && axis == AXIS_PARTS) /* whose names need the room */
        table_row(table, "ratio");
    else
        table_row(table, "against %s", axis < AXIS_WORKLOAD ? first : "first");
    add_ratios(table, group, build, axis, view->metric);
}

static void add_published(Table *table, const View *view, const Group *group, List *notes)
{
    Text credits = {0};
    size_t shown = 0;
    for (size_t series = 0; series < published_series_count(view->published); series++) {
        bool any = false;
        for (size_t i = 0; i < group->count; i++)
            any = any || !isnan(published_ratio(view->published, series, group->points[i]->cell));
        if (!any)
            continue;
        table_row(table, "published[%zu]", ++shown);
        text_addf(&credits, " [%zu] %s.", shown, published_credit(view->published, series));
        for (size_t i = 0; i < group->count; i++) {
            const double ratio = published_ratio(view->published, series, group->points[i]->cell);
            table_add(table, TONE_MUTED, label_ratio(ratio).text);
        }
    }
    if (shown > 0)
        list_add_owned(notes, str_format("Published ratios are patched over master, from other "
                                         "hardware and other commits, as measured by:%s",
                                         text_string(&credits)));
}

static void add_counts(Table *table, const View *view, const Group *group)
{
    const List *builds = view->analysis->builds;
    const bool named = str_equal(label_build(view->analysis, 0), builds->items[0]);
    for (size_t build = 0; build < builds->count; build++) {
        if (view->metric == METRIC_TPS)
            table_row(table, "%s%stps", named ? builds->items[build] : "", named ? " " : "");
        else
            table_row(table, "%s",
                      builds->count > 1 ? builds->items[build] : metric_name(view->metric));
        add_metric(table, group, build, view->metric);
    }
    for (size_t build = 0; view->deadlocks && build < builds->count; build++) {
        table_row(table, "%s%sdeadlocks", named ? builds->items[build] : "", named ? " " : "");
        add_figure(table, group, build, FIGURE_DEADLOCKS, label_count);
    }
}

static void add_comparisons(Table *table, const View *view, const Group *group, List *notes)
{
    const List *builds = view->analysis->builds;
    for (size_t build = 1; build < builds->count; build++) {
        if (builds->count == 2)
            table_row(table, "ratio");
        else
            table_row(table, "%s / %s", builds->items[build], builds->items[0]);
        add_ratios(table, group, build, AXIS_BUILD, view->metric);
    }
    if (builds->count > 1 && view->metric == METRIC_TPS)
        add_published(table, view, group, notes);
    if (group->count < 2 || builds->count > 1 || !analysis_compares(view->analysis, view->axis))
        return;
    add_ratios_along(table, view, group, 0);
    if (!group_has_one_host(group))
        list_add_once(notes, "A cell from another folder than the first cell's has no ratio.");
}

Table shape_tps_table(const View *view, const Group *group, List *notes)
{
    Table table = start_table(group, view->axis);
    add_counts(&table, view, group);
    add_comparisons(&table, view, group, notes);
    return view->shape == SHAPE_BUILDS && view->axis != AXIS_CLIENTS &&
                   view->axis < AXIS_WORKLOAD && !view->analysis->tied
               ? table
               : turned(table);
}

Table shape_counts_table(const View *view, const Group *group)
{
    Table table = start_table(group, view->axis);
    add_counts(&table, view, group);
    return turned(table);
}

Table shape_ratios_table(const View *view, const Group *group, List *notes)
{
    Table table = start_table(group, view->axis);
    add_comparisons(&table, view, group, notes);
    return turned(table);
}

static const struct {
    const char *name;
    Figure figure;
} tails[] = {{"p99", FIGURE_P99_MS}, {"p99.9", FIGURE_P999_MS}, {"max", FIGURE_MAX_MS}};

Table shape_latency_table(const View *view, const Group *group, size_t build)
{
    Table table = start_table(group, view->axis);
    table_row(&table, "tps");
    add_metric(&table, group, build, METRIC_TPS);
    table_row(&table, "mean");
    add_figure(&table, group, build, FIGURE_MEAN_MS, label_figure);
    const size_t statements = group_statement_count(view->analysis, group);
    for (size_t s = 0; s < statements; s++) {
        table_row(&table, "%s",
                  label_statement(view->analysis, group->points[0]->cell->workload, build, s).text);
        for (size_t i = 0; i < group->count; i++) {
            const Latencies *latencies = group->points[i]->arms[build].figures.latencies;
            const bool known = latencies != NULL && s < latencies->statement_count;
            table_add(
                &table, TONE_PLAIN,
                label_figure(known ? histogram_mean_ms(&latencies->statements[s]) : NAN).text);
        }
    }
    for (size_t i = 0; i < COUNT_OF(tails); i++) {
        table_row(&table, "%s", tails[i].name);
        add_figure(&table, group, build, tails[i].figure, label_figure);
    }
    return turned(table);
}

Table shape_across_table(const View *view, const Group *group, size_t build)
{
    Table table = start_table(group, view->axis);
    table_row(&table, "%s", metric_name(view->metric));
    add_metric(&table, group, build, view->metric);
    add_ratios_along(&table, view, group, build);
    return turned(table);
}

static void add_design_entry(Table *table, const View *view, const ArmAnalysis *arm)
{
    const Ratio *ratio = arm_ratio(arm, AXIS_PARTS, view->metric);
    char *text = NULL;
    if (!isnan(ratio->estimate.value))
        text = str_format("%s (%s)", label_estimate(ratio).text, verdict_name(ratio->verdict));
    else if (arm->figures.ok && ratio->baseline != NULL)
        text = str_copy("no ratio");
    else
        text = str_copy(label_or_status(arm, view->metric).text);
    table_add(table, ratio_is_a_change(ratio) ? verdict_tone(ratio->verdict) : TONE_PLAIN, text);
}

static bool is_borrowed(const CellAnalysis *point)
{
    return record_find(point->record, point->cell)->borrowed;
}

Table shape_designs_table(const View *view, const Group *group, size_t build)
{
    Table table = {0};
    table_row(&table, "design");
    const char *first = group->points[0]->cell->workload;
    for (size_t i = 0; i < group->count && str_equal(group->points[i]->cell->workload, first);
         i++) {
        char *name = label_design(group->points[i]);
        if (!is_borrowed(group->points[i]))
            table_add(&table, TONE_PLAIN, name);
    }
    for (size_t i = 0; i < group->count; i++) {
        const CellAnalysis *point = group->points[i];
        if (i == 0 || !str_equal(point->cell->workload, group->points[i - 1]->cell->workload))
            table_row(&table, "%s", point->cell->workload);
        if (!is_borrowed(point))
            add_design_entry(&table, view, &point->arms[build]);
    }
    return turned(table);
}

/* The place of the first cell that is the scheme's own, or that it borrows. */
static size_t scheme_start(const Group *group, const char *scheme)
{
    size_t start = group->count;
    for (size_t own = 0; own < group->count; own++) {
        if (!str_equal(group->points[own]->cell->scheme, scheme))
            continue;
        for (size_t i = 0; i < start; i++) {
            if (group->points[i]->arms->figures.result == group->points[own]->arms->figures.result)
                start = i;
        }
    }
    return start;
}

/* A shared plain table is shown once, and the schemes that are set against it come next. */
static void arrange_schemes(Group *group)
{
    size_t *starts = mem_alloc(group->count, sizeof *starts);
    for (size_t i = 0; i < group->count; i++)
        starts[i] = scheme_start(group, group->points[i]->cell->scheme);
    Group arranged = {.points = mem_alloc(group->count, sizeof(const CellAnalysis *))};
    for (size_t start = 0; start < group->count; start++) {
        for (size_t i = 0; i < group->count; i++) {
            if (starts[i] == start && (i == 0 || !is_borrowed(group->points[i])))
                arranged.points[arranged.count++] = group->points[i];
        }
    }
    *group = arranged;
}

Groups shape_groups(const View *view, bool *schemes)
{
    const Analysis *analysis = view->analysis;
    *schemes = view->axis == AXIS_PARTS && view->shape == SHAPE_BUILDS &&
               analysis_varies(analysis, AXIS_SCHEME) && !analysis_compares(analysis, AXIS_SCHEME);
    Groups groups =
        groups_along(analysis, AXES_OF(view->axis) | (*schemes ? AXES_OF(AXIS_SCHEME) : 0));
    for (Group *group = groups.items; *schemes && group < groups.items + groups.count; group++) {
        arrange_schemes(group);
        *schemes = group->count <= MOST_SIDE_BY_SIDE || analysis->tied;
    }
    if (!*schemes)
        groups = groups_along(analysis, AXES_OF(view->axis));
    return groups;
}
