/* The pictures that are rows and columns: the table, the heat map and the statements' bars. */
#include "report/charts.h"

#include <math.h>

#include "base/mem.h"
#include "report/text_width.h"
#include "report/labels.h"
#include "report/summary.h"

#define LONGEST_ENTRY 80
#define LONGEST_BUILD 18
#define COLUMN_GAP 3
#define TABLE_TITLE_WIDTH 72

static Panels select_table(const View *view)
{
    return panels_along(view->analysis, AXES_OF(view->axis));
}

/* A picture travels without the report, and a bare ratio reads as one of tps. */
static char *metric_title(Metric metric)
{
    return str_format("%s%s", metric_phrase(metric),
                      metric_is_a_cost(metric) ? " (less is better)" : "");
}

/* An entry's x is its column's left edge for the rows' names, and otherwise the right edge. */
static void fill_table(PlotData *data, const View *view, const Panel *panel)
{
    char *name = cell_name(panel->group.points[0]->cell, AXES_OF(view->axis));
    char *metric = metric_title(view->metric);
    /* Rows of tps say so themselves. */
    char *title = view->metric == METRIC_TPS ? str_copy(name) : str_format("%s: %s", metric, name);
    plot_data_add_panel(data, title, TABLE_TITLE_WIDTH);
    List notes = {0};
    Table table = shape_tps_table(view, &panel->group, &notes);
    if (!group_has_one_host(&panel->group))
        list_add_owned(&notes, group_describe_shards(&panel->group, view->axis));
    size_t edge = 0;
    for (size_t column = 0; column < table.column_count; column++) {
        const size_t width = table_column_width(&table, column);
        edge += (width < LONGEST_ENTRY ? width : LONGEST_ENTRY) + (column > 0 ? COLUMN_GAP : 0);
        for (size_t row = 0; row < table.row_count; row++) {
            const TableEntry *entry = table_entry(&table, row, column);
            char *text = text_shortened(entry->text, LONGEST_ENTRY);
            plot_data_add_text(data, "entry", (size_t)entry->tone, column > 0 ? (double)edge : 0,
                               (double)row + 1, text);
        }
    }
    /* A picture travels without the report, so it carries its own credits. */
    size_t line = table.row_count;
    for (size_t i = 0; i < notes.count; i++) {
        List lines = text_folded(notes.items[i], TABLE_TITLE_WIDTH);
        for (size_t l = 0; l < lines.count; l++)
            plot_data_add_text(data, "note", 0, 0, (double)++line, lines.items[l]);
    }
}

static const Axes plane = AXES_OF(AXIS_PARTS) | AXES_OF(AXIS_CLIENTS);

static Panels select_heatmap(const View *view)
{
    const size_t builds = view->analysis->builds->count;
    /* With one row or one column, it would only repeat the plot of ratios. */
    if ((builds == 1 && !analysis_compares(view->analysis, AXIS_PARTS)) ||
        !analysis_varies(view->analysis, AXIS_PARTS) ||
        !analysis_varies(view->analysis, AXIS_CLIENTS))
        return (Panels){0};
    Panels panels = {.groups = groups_along(view->analysis, plane)};
    for (size_t i = 0; i < panels.groups.count; i++) {
        for (size_t build = builds > 1 ? 1 : 0; build < builds; build++)
            *MEM_PUSH(panels.items, panels.count) = (Panel){panels.groups.items[i], build, NULL};
    }
    return panels;
}

typedef struct {
    int32_t *values;
    size_t count;
} Ticks;

static int compare_values(const void *a, const void *b)
{
    const int32_t left = *(const int32_t *)a;
    const int32_t right = *(const int32_t *)b;
    return (left > right) - (left < right);
}

/* Adds the axis's distinct values, in rising order, at the places 1, 2... */
static Ticks add_ticks(PlotData *data, const Group *group, Axis axis)
{
    Ticks ticks = {mem_alloc(group->count, sizeof(int32_t)), 0};
    for (size_t i = 0; i < group->count; i++) {
        const Cell *cell = group->points[i]->cell;
        ticks.values[i] = cell_number(cell, axis);
    }
    qsort(ticks.values, group->count, sizeof(int32_t), compare_values);
    for (size_t i = 0; i < group->count; i++) {
        if (i > 0 && ticks.values[i] == ticks.values[ticks.count - 1])
            continue;
        ticks.values[ticks.count++] = ticks.values[i];
        const double place = (double)ticks.count;
        plot_data_add_text(data, axis == AXIS_PARTS ? "column" : "row", 0,
                           axis == AXIS_PARTS ? place : NAN, axis == AXIS_PARTS ? NAN : place,
                           number_int(ticks.values[i]).text);
    }
    return ticks;
}

static double place_of(const Ticks *ticks, int32_t value)
{
    const int32_t *found =
        bsearch(&value, ticks->values, ticks->count, sizeof(int32_t), compare_values);
    return (double)(found - ticks->values + 1);
}

static void add_tile(PlotData *data, Metric metric, const CellAnalysis *point, size_t build,
                     double x, double y)
{
    const ArmAnalysis *arm = &point->arms[build];
    const Ratio *ratio = arm_ratio(arm, build > 0 ? AXIS_BUILD : AXIS_PARTS, metric);
    const Figures *failed = arm->figures.ok ? &point->arms[0].figures : &arm->figures;
    char *text = NULL;
    if (!failed->ok)
        text = str_format("%s%s", failed == &arm->figures ? "" : "baseline:\n",
                          status_name(failed->result->status));
    else if (isnan(ratio->estimate.value))
        text = str_copy(build == 0 && x == 1 ? "reference" : "no ratio");
    else
        text = str_format("%s\n(%s)", label_estimate(ratio).text, verdict_name(ratio->verdict));
    const double gain = isnan(ratio->estimate.value) ? NAN
                        : ratio_is_a_change(ratio)   ? ratio_gain(ratio).value
                                                     : 1;
    plot_data_add(data, &(PlotRow){"tile", 0, x, y, gain, NAN, text});
}

static void fill_heatmap(PlotData *data, const View *view, const Panel *panel)
{
    const List *builds = view->analysis->builds;
    char *name = cell_short_name(panel->group.points[0]->cell, plane, view->analysis->varying);
    char *title = panel->build == 0 ? str_format("%s: against the fewest partitions", name)
                                    : str_format("%s: %s / %s", name, builds->items[panel->build],
                                                 builds->items[0]);
    plot_data_add_panel(data, title, PANEL_TITLE_WIDTH);
    char *metric = metric_title(view->metric);
    plot_data_add_text(data, "metric", 0, NAN, NAN, metric);
    const Ticks columns = add_ticks(data, &panel->group, AXIS_PARTS);
    const Ticks rows = add_ticks(data, &panel->group, AXIS_CLIENTS);
    for (size_t i = 0; i < panel->group.count; i++) {
        const CellAnalysis *point = panel->group.points[i];
        add_tile(data, view->metric, point, panel->build, place_of(&columns, point->cell->parts),
                 place_of(&rows, point->cell->clients));
    }
}

static Axis bars_axis(const View *view)
{
    return view->axis == AXIS_WORKLOAD ? AXIS_PARTS : view->axis;
}

/* A lone statement's share is all of it, which needs no picture. */
static Panels select_statements(const View *view)
{
    Panels panels = panels_along(view->analysis, AXES_OF(bars_axis(view)));
    size_t kept = 0;
    for (size_t i = 0; i < panels.count; i++) {
        if (group_statement_count(view->analysis, &panels.items[i].group) > 1)
            panels.items[kept++] = panels.items[i];
    }
    panels.count = kept;
    return panels;
}

static void add_bar(PlotData *data, const Figures *figures, double y)
{
    const Latencies *latencies = figures->latencies;
    if (!figures->ok)
        plot_data_add_text(data, "failure", 0, NAN, y, status_name(figures->result->status));
    double start = 0;
    for (size_t i = 0; latencies != NULL && i < latencies->statement_count; i++) {
        const double share = summary_statement_share(latencies, i);
        if (!(share > 0))
            continue;
        plot_data_add(data, &(PlotRow){"bar", i + 1, NAN, y, start, start + share,
                                       label_percent(share).text});
        start += share;
    }
}

static void add_keys(PlotData *data, const Analysis *analysis, const Group *group, size_t build,
                     size_t count)
{
    for (size_t i = 0; i < count; i++)
        plot_data_add_text(
            data, "key", i + 1, NAN, NAN,
            label_statement(analysis, group->points[0]->cell->workload, build, i).text);
}

/* `row` is the number of rows that the panel has so far. */
static void add_bars(PlotData *data, const View *view, const Group *group, size_t build, size_t row)
{
    char *name = text_shortened(label_build(view->analysis, build), LONGEST_BUILD);
    for (size_t i = 0; i < group->count; i++) {
        char *place = axis_phrase(group->points[i]->cell, bars_axis(view));
        char *label = str_format("%s, %s", name, place);
        plot_data_add_text(data, "row", 0, NAN, (double)++row, label);
        add_bar(data, &group->points[i]->arms[build].figures, (double)row);
    }
}

static size_t own_statement_count(const Analysis *analysis, const char *workload, size_t build)
{
    size_t count = 0;
    while (*analysis_statement(analysis, workload, build, count) != '\0')
        count++;
    return count;
}

static bool share_statements(const Analysis *analysis, const char *workload, size_t count)
{
    for (size_t build = 1; build < analysis->builds->count; build++) {
        for (size_t i = 0; i < count; i++) {
            if (!str_equal(analysis_statement(analysis, workload, 0, i),
                           analysis_statement(analysis, workload, build, i)))
                return false;
        }
    }
    return true;
}

/* A panel has one key, so builds with statements of their own get a panel each. */
static void fill_statements(PlotData *data, const View *view, const Panel *panel)
{
    const Analysis *analysis = view->analysis;
    const Group *group = &panel->group;
    const char *workload = group->points[0]->cell->workload;
    const size_t most = group_statement_count(analysis, group);
    const bool shared = share_statements(analysis, workload, most);
    for (size_t build = 0; build < analysis->builds->count; build++) {
        if (build == 0 || !shared) {
            panel_start(data, view, panel, AXES_OF(bars_axis(view)));
            add_keys(data, analysis, group, build,
                     shared ? most : own_statement_count(analysis, workload, build));
        }
        add_bars(data, view, group, build, shared ? build * group->count : 0);
    }
}

const Chart chart_table = {"table", "The tps table", CHART_ALONE, 12, select_table, fill_table};
const Chart chart_heatmap = {
    "heatmap", "Ratio over partitions and clients", CHART_ALONE, 18, select_heatmap, fill_heatmap,
};
const Chart chart_statements = {
    "statements",    "Each statement's share of the time", CHART_ALONE, 8, select_statements,
    fill_statements,
};
