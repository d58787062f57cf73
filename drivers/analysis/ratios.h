/* Every ratio that a report prints, with its interval, its verdict and its part in the gate. */
#ifndef PARTBENCH_ANALYSIS_RATIOS_H
#define PARTBENCH_ANALYSIS_RATIOS_H

#include "analysis/analysis.h"

/* Needs the arms' figures and the axes. */
void ratios_find(Analysis *analysis);
/* Gives each estimate its interval and its verdict, corrected for all of them together. */
void ratios_judge(Ratio *const *ratios, size_t count, Sampling sampling, double margin);

#endif
