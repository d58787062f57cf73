/*
 * The CSV that one picture is drawn from. Names reach gnuplot only this way, as data, so that it
 * never sees them as commands.
 */
#ifndef PARTBENCH_REPORT_SHEET_H
#define PARTBENCH_REPORT_SHEET_H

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
} Mark;

/* Starts as {0}. */
typedef struct {
    Text csv;
    size_t panel; /* that marks are added to, from 1 */
} Sheet;

void sheet_add(Sheet *sheet, const Mark *mark);
/* A mark that has only a place and a text. */
void sheet_add_text(Sheet *sheet, const char *role, size_t series, double x, double y,
                    const char *text);
/* Starts the next panel. Its title is folded to `width` columns. */
void sheet_add_panel(Sheet *sheet, const char *title, size_t width);

#endif
