/* The ratios that an experiment's thread reported, from scripts/experiments/published.csv. */
#ifndef PARTBENCH_REPORT_PUBLISHED_H
#define PARTBENCH_REPORT_PUBLISHED_H

#include <stddef.h>

#include "analysis/analysis.h"

typedef struct Published Published;

/* There is no series unless the run is a published experiment, with the shipped SQL and load. The
 * analysis must outlast the result. */
MUST_CHECK Published *published_read(const Analysis *analysis, Error *err);
/* A series is one person's figures from one machine. Repeated runs are averaged. */
size_t published_series_count(const Published *published);
/* Such as "Tomas Vondra, i5-2500k logged". */
const char *published_credit(const Published *published, size_t series);
/* Patched tps over master's, or NAN when the series has no figure for a cell like this. */
double published_ratio(const Published *published, size_t series, const Cell *cell);
/* The text of published-ratios.csv: a row for each of those, beside each arm that has a
 * baseline. */
char *published_csv(const Published *published);

#endif
