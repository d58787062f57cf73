/* Every ratio that a report prints, with its interval, its verdict and its part in the gate. */
#ifndef PARTBENCH_ANALYSIS_RATIOS_H
#define PARTBENCH_ANALYSIS_RATIOS_H

#include "analysis/analysis.h"

/* Needs the arms' figures and the axes. */
void ratios_find(Analysis *analysis);
/* Gives each estimate its interval and its verdict, corrected for all of them together. */
void ratios_judge(Ratio *const *ratios, size_t count, const Analysis *analysis, Sampling sampling);
/* The array of the changes in a metric: losses first, and then the larger first. */
const Ratio **ratios_changes(const Analysis *analysis, Metric metric, size_t *count);
/* Of `same`, as a share. */
double ratios_margin(const Analysis *analysis, Metric metric);
/* The share by which a review's interval must be clear of 1, for `faster` or `slower`. */
double ratios_least_finding(const Analysis *analysis, const Ratio *ratio);
/* A review's lowest screened ratio, if that is below 1 and its cell was not measured afresh. */
const Ratio *ratios_unconfirmed_worst(const Analysis *analysis);

#endif
