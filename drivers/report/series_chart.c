/* The picture of each arm's throughput and latency over time, with what the server did marked. */
#include "report/charts.h"

#include <math.h>

#include "base/mem.h"
#include "report/labels.h"

#define MOST_POINTS 400
#define TITLE_WIDTH 90

static Panels select_series(const View *view)
{
    const size_t builds = view->analysis->builds->count;
    Panels panels = {.groups = groups_along(view->analysis, 0)};
    for (size_t i = 0; i < panels.groups.count * builds; i++) {
        const Group *group = &panels.groups.items[i / builds];
        const CellAnalysis *point = group->points[0];
        const Figures *figures = &point->arms[i % builds].figures;
        if (figures->ok && figures->result->series_count > 0 &&
            !record_find(point->record, point->cell)->borrowed)
            *MEM_PUSH(panels.items, panels.count) = (Panel){*group, i % builds, NULL};
    }
    return panels;
}

static void add_marks(PlotData *data, const SeriesPoint *point, double from, double to)
{
    if (point->action)
        plot_data_add(data, &(PlotRow){"action", 0, NAN, NAN, from, to, NULL});
    if (point->checkpoints > 0)
        plot_data_add_text(data, "checkpoint", 0, to, NAN, NULL);
    if (point->autovacuums > 0)
        plot_data_add_text(data, "vacuum", 0, to, NAN, NULL);
}

/* The rounds stand end to end. Where stretches are joined, the worst latency among them holds. */
static void fill_series(PlotData *data, const View *view, const Panel *panel)
{
    const CellAnalysis *cell = panel->group.points[0];
    const Result *result = cell->arms[panel->build].figures.result;
    char *title = arm_describe(view->analysis, cell, panel->build);
    plot_data_add_panel(data, title, TITLE_WIDTH);
    const size_t stride = (result->series_count + MOST_POINTS - 1) / MOST_POINTS;
    const bool steady = *analysis_fact(view->analysis, FACT_STEADY) != '\0';
    const SeriesPoint *end = result->series + result->series_count;
    SeriesPoint joined = {.p99_ms = NAN, .max_ms = NAN};
    double round_start = 0;
    double from = 0;
    size_t taken = 0;
    for (const SeriesPoint *point = result->series; point < end; point++) {
        if (result_round(result, point->round) == NULL)
            continue;
        joined.transactions += point->transactions;
        joined.p99_ms = fmax(joined.p99_ms, point->p99_ms);
        joined.max_ms = fmax(joined.max_ms, point->max_ms);
        joined.action = joined.action || point->action;
        /* Other rounds ask the server only at their end, which does not tell when. */
        joined.checkpoints += steady ? fmax(point->checkpoints, 0) : 0;
        joined.autovacuums += steady ? fmax(point->autovacuums, 0) : 0;
        const bool ends_round = point + 1 == end || point[1].round != point->round;
        const double to = round_start + point->at_s;
        if ((++taken < stride && !ends_round) || !(to > from))
            continue;
        plot_data_add(data, &(PlotRow){"point", panel->build + 1, (from + to) / 2,
                                       (double)joined.transactions / (to - from), joined.p99_ms,
                                       joined.max_ms, NULL});
        add_marks(data, &joined, from, to);
        if (ends_round)
            plot_data_add_text(data, "round", 0, round_start = to, NAN, NULL);
        joined = (SeriesPoint){.p99_ms = NAN, .max_ms = NAN};
        from = to;
        taken = 0;
    }
}

const Chart chart_series = {
    "series", "Throughput and latency over time", CHART_ALONE, 6, select_series, fill_series};
