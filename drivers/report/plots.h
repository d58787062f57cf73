/* Writes the pictures' CSVs under plot-data/, and has gnuplot draw them. */
#ifndef PARTBENCH_REPORT_PLOTS_H
#define PARTBENCH_REPORT_PLOTS_H

#include "report/document.h"
#include "report/shapes.h"

/*
 * Adds the plot of ratios to `answer` and the others to `page`, and removes those of an earlier
 * report that no longer hold. It only warns when gnuplot is missing or fails. Without `draw` it
 * writes the CSVs alone.
 */
MUST_CHECK bool plots_make(const View *view, const char *folder, bool draw, Document *answer,
                           Document *page, Error *err);

#endif
