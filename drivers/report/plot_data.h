/*
 * The CSV that one picture is drawn from. Names reach gnuplot only this way, as data, so that it
 * never sees them as commands.
 */
#ifndef PARTBENCH_REPORT_PLOT_DATA_H
#define PARTBENCH_REPORT_PLOT_DATA_H

#include <stdint.h>

#include "base/text.h"

/* One row. plot/common.gp tells what each role means. NAN and NULL give empty fields. */
typedef struct {
    const char *role;
    size_t series;
    double x;
    double y;
    double low;
    double high;
    const char *text;
} PlotRow;

/* Starts as {0}. */
typedef struct {
    Text csv;
    size_t panel; /* that marks are added to, from 1 */
} PlotData;

void plot_data_add(PlotData *data, const PlotRow *mark);
/* A mark that has only a place and a text. */
void plot_data_add_text(PlotData *data, const char *role, size_t series, double x, double y,
                        const char *text);
/* Starts the next panel. Its title is folded to `width` columns. */
void plot_data_add_panel(PlotData *data, const char *title, size_t width);

#endif
