/* The kinds of picture, and what goes into each. plot/NAME.gp draws it. */
#ifndef PARTBENCH_REPORT_CHARTS_H
#define PARTBENCH_REPORT_CHARTS_H

#include "report/shapes.h"
#include "report/plot_data.h"

/* The cells of one panel, and for the heat map, the build. */
typedef struct {
    Group group;
    size_t build;
} Panel;

typedef struct {
    Groups groups; /* which the panels point into */
    Panel *items;
    size_t count;
} Panels;

typedef struct {
    const char *name;
    const char *heading;
    bool curves;     /* whether plot/curves.gp does its drawing */
    size_t per_page; /* panels */
    Panels (*select)(const View *view);
    void (*fill)(PlotData *data, const View *view, const Panel *panel);
} Chart;

/* charts.c */
extern const Chart chart_partitions;
extern const Chart chart_clients;
extern const Chart chart_latency;
extern const Chart chart_timeline;
/* grids.c */
extern const Chart chart_table;
extern const Chart chart_heatmap;
extern const Chart chart_statements;

/* A panel for each group along the axes. */
Panels panels_along(const Analysis *analysis, Axes axes);
void panels_free(Panels *panels);
/* Starts a panel that is named after its cells, without the axes that it spans. */
void panel_start(PlotData *data, const View *view, const Panel *panel, Axes axes);

/* The columns of a title that fit over a panel. */
#define PANEL_TITLE_WIDTH 42

#endif
