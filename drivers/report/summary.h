/* An analysis as CSV. */
#ifndef PARTBENCH_REPORT_SUMMARY_H
#define PARTBENCH_REPORT_SUMMARY_H

#include "analysis/analysis.h"

/* A row for each finished cell and build. */
char *summary_csv(const Analysis *analysis);
/* A row for each ratio that a report prints. */
char *summary_ratios_csv(const Analysis *analysis);
/* A row for each SQL command in each of those. */
char *summary_statements_csv(const Analysis *analysis);
/* A command's share of the time that all commands took, or NAN. */
double summary_statement_share(const Latencies *latencies, size_t statement);

#endif
