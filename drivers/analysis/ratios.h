/* Every ratio that a report prints, with its interval, its verdict and its part in the gate. */
#ifndef PARTBENCH_ANALYSIS_RATIOS_H
#define PARTBENCH_ANALYSIS_RATIOS_H

#include "analysis/analysis.h"

/* Needs the arms' figures and the axes. */
void ratios_find(Analysis *analysis);
/* Gives each estimate its interval and its verdict, corrected for all of them together. */
void ratios_judge(Ratio *const *ratios, size_t count, const Analysis *analysis, Sampling sampling);
/* The caller's array of the changes in a metric: losses first, and then the larger first. */
const Ratio **ratios_changes(const Analysis *analysis, Metric metric, size_t *count);
/* Of `same`, as a share. */
double ratios_margin(const Analysis *analysis, Metric metric);

#endif
