/* The kinds of picture, and what goes into each. plot/NAME.gp draws it. */
#ifndef PARTBENCH_REPORT_CHARTS_H
#define PARTBENCH_REPORT_CHARTS_H

#include "report/shapes.h"
#include "report/plot_data.h"

/* What one panel shows. Each chart uses those that it needs. */
typedef struct {
    Group group;
    size_t build;
    const Ratio *ratio; /* the only one, or the first of a run of them */
} Panel;

typedef struct {
    Groups groups; /* which the panels point into */
    Panel *items;
    size_t count;
} Panels;

typedef enum {
    CHART_ALONE,  /* its own program does it all */
    CHART_CURVES, /* plot/curves.gp draws it, after its own program */
    CHART_ROWS,   /* plot/rows.gp lays it out, before its own program */
} ChartKind;

typedef struct {
    const char *name;
    const char *heading;
    ChartKind kind;
    size_t per_page; /* panels */
    Panels (*select)(const View *view);
    void (*fill)(PlotData *data, const View *view, const Panel *panel);
} Chart;

/* charts.c */
extern const Chart chart_partitions;
extern const Chart chart_clients;
extern const Chart chart_latency;
extern const Chart chart_timeline;
/* change_charts.c */
extern const Chart chart_ratios;
extern const Chart chart_cause;
/* probes_chart.c: a review's only picture, in the place of chart_ratios */
extern const Chart chart_probes;
/* series_chart.c */
extern const Chart chart_series;
/* grids.c */
extern const Chart chart_table;
extern const Chart chart_heatmap;
extern const Chart chart_statements;

/* A panel for each group along the axes. */
Panels panels_along(const Analysis *analysis, Axes axes);
/* Starts a panel that is named after its cells, without the axes that it spans. */
void panel_start(PlotData *data, const View *view, const Panel *panel, Axes axes);

/* The columns of a title that fit over a panel. */
#define PANEL_TITLE_WIDTH 42

#endif
