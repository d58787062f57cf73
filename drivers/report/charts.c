/* The pictures that are curves: a line for each build in each panel. */
#include "report/charts.h"

#include <math.h>

#include "base/mem.h"

#define CURVES_PER_PAGE 18
#define MOST_TIMELINE_POINTS 64

Panels panels_along(const Analysis *analysis, Axes axes)
{
    Panels panels = {.groups = groups_along(analysis, axes)};
    for (size_t i = 0; i < panels.groups.count; i++)
        MEM_PUSH(panels.items, panels.count)->group = panels.groups.items[i];
    return panels;
}

void panel_start(PlotData *data, const View *view, const Panel *panel, Axes axes)
{
    char *name = cell_short_name(panel->group.points[0]->cell, axes, view->analysis->varying);
    char *title =
        str_format("%s%s", name, group_has_one_host(&panel->group) ? "" : " (mixes shards' hosts)");
    plot_data_add_panel(data, title, PANEL_TITLE_WIDTH);
}

/* One value on the axis makes no curve. Under a rate, tps is a flat line. */
static Panels select_along(const Analysis *analysis, Axis axis)
{
    return analysis_varies(analysis, axis) && !(analysis->tied && axis == AXIS_PARTS) &&
                   analysis_shows(analysis, METRIC_TPS)
               ? panels_along(analysis, AXES_OF(axis))
               : (Panels){0};
}

static void add_curves(PlotData *data, const View *view, const Panel *panel, Axis axis,
                       const Figure figures[3])
{
    panel_start(data, view, panel, AXES_OF(axis));
    plot_data_add_text(data, "axis", 0, NAN, NAN, axis_name(axis));
    for (size_t i = 0; i < panel->group.count; i++) {
        const CellAnalysis *point = panel->group.points[i];
        const double x = cell_number(point->cell, axis);
        plot_data_add_text(data, "tick", 0, x, NAN, NULL);
        for (size_t build = 0; build < view->analysis->builds->count; build++) {
            const Figures *measured = &point->arms[build].figures;
            const double *of = measured->of;
            if (of[figures[0]] > 0)
                plot_data_add(data, &(PlotRow){"point", build + 1, x, of[figures[0]],
                                               of[figures[1]], of[figures[2]], NULL});
            else
                plot_data_add_text(data, "failure", build + 1, x, NAN,
                                   measured->ok ? "no data"
                                                : status_name(measured->result->status));
        }
    }
}

static const Figure throughput[] = {FIGURE_TPS, FIGURE_TPS_LOW, FIGURE_TPS_HIGH};

static Panels select_partitions(const View *view)
{
    return select_along(view->analysis, AXIS_PARTS);
}

static void fill_partitions(PlotData *data, const View *view, const Panel *panel)
{
    add_curves(data, view, panel, AXIS_PARTS, throughput);
}

static Panels select_clients(const View *view)
{
    return select_along(view->analysis, AXIS_CLIENTS);
}

static void fill_clients(PlotData *data, const View *view, const Panel *panel)
{
    add_curves(data, view, panel, AXIS_CLIENTS, throughput);
}

static Axis latency_axis(const View *view)
{
    return view->axis == AXIS_CLIENTS ? AXIS_CLIENTS : AXIS_PARTS;
}

/* pgbench gives a mean and no percentiles. */
static Panels select_latency(const View *view)
{
    const Analysis *analysis = view->analysis;
    if (analysis->tied && latency_axis(view) == AXIS_PARTS)
        return (Panels){0};
    for (size_t i = 0; i < analysis->point_count; i++) {
        for (size_t build = 0; build < analysis->builds->count; build++) {
            if (analysis->points[i].arms[build].figures.of[FIGURE_P50_MS] > 0)
                return panels_along(analysis, AXES_OF(latency_axis(view)));
        }
    }
    return (Panels){0};
}

static void fill_latency(PlotData *data, const View *view, const Panel *panel)
{
    static const Figure percentiles[] = {FIGURE_P50_MS, FIGURE_P95_MS, FIGURE_P99_MS};
    add_curves(data, view, panel, latency_axis(view), percentiles);
}

static Panels select_timeline(const View *view)
{
    return panels_along(view->analysis, 0);
}

/* A round without a trace is one point. */
static size_t steps_in(const Sample *sample)
{
    return sample->trace_count > 0 ? (size_t)sample->trace_count : 1;
}

static Tally step_of(const Sample *sample, size_t step)
{
    if (sample->trace_count == 0)
        return (Tally){(double)sample->transactions, sample->seconds};
    return (Tally){(double)sample->trace[step].transactions,
                   (double)sample->trace[step].microseconds / 1e6};
}

static void add_trace(PlotData *data, const Result *result, size_t series)
{
    size_t left = 0;
    for (size_t i = 0; i < result->sample_count; i++)
        left += steps_in(&result->samples[i]);
    const size_t stride = (left + MOST_TIMELINE_POINTS - 1) / MOST_TIMELINE_POINTS;
    Tally pending = {0};
    double elapsed = 0;
    size_t taken = 0;
    for (size_t i = 0; i < result->sample_count; i++) {
        for (size_t step = 0; step < steps_in(&result->samples[i]); step++) {
            const Tally more = step_of(&result->samples[i], step);
            pending.transactions += more.transactions;
            pending.seconds += more.seconds;
            left--;
            /* A log axis has no place for 0, so a stall joins the step after it. */
            if ((++taken < stride && left > 0) || pending.transactions <= 0 || pending.seconds <= 0)
                continue;
            plot_data_add_text(data, "point", series, elapsed + pending.seconds / 2,
                               pending.transactions / pending.seconds, NULL);
            elapsed += pending.seconds;
            pending = (Tally){0};
            taken = 0;
        }
    }
}

static void fill_timeline(PlotData *data, const View *view, const Panel *panel)
{
    panel_start(data, view, panel, 0);
    plot_data_add_text(data, "axis", 0, NAN, NAN, "timed seconds");
    for (size_t build = 0; build < view->analysis->builds->count; build++) {
        const Figures *figures = &panel->group.points[0]->arms[build].figures;
        if (figures->ok)
            add_trace(data, figures->result, build + 1);
        else
            plot_data_add_text(data, "failure", build + 1, 0, NAN,
                               status_name(figures->result->status));
    }
}

const Chart chart_partitions = {
    "partitions",      "Throughput against partitions",
    CHART_CURVES,      CURVES_PER_PAGE,
    select_partitions, fill_partitions,
};
const Chart chart_clients = {
    "clients",    "Throughput against clients", CHART_CURVES, CURVES_PER_PAGE, select_clients,
    fill_clients,
};
const Chart chart_latency = {
    "latency", "Latency percentiles", CHART_CURVES, CURVES_PER_PAGE, select_latency, fill_latency,
};
const Chart chart_timeline = {
    "timeline",      "Throughput over time", CHART_CURVES,
    CURVES_PER_PAGE, select_timeline,        fill_timeline,
};
