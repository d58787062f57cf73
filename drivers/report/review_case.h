/* One of a review's findings in words: its ratio, function, growth, SQL and command. */
#ifndef PARTBENCH_REPORT_REVIEW_CASE_H
#define PARTBENCH_REPORT_REVIEW_CASE_H

#include "report/document.h"
#include "review/findings.h"

/* "attach-range at 1000 partitions", or only the name for a plain table. */
char *review_case_place(const Ratio *ratio);
/* "0.86x (0.84-0.88)". */
char *review_case_ratio(const Ratio *ratio);
/* "linear, was constant", or "" without two counts that are far enough apart. */
char *review_case_growth(const Findings *findings, const Ratio *ratio);
/* The `partbench run` that repeats it. */
char *review_case_command(const Analysis *analysis, const Ratio *ratio);
/* All of it, with at most that many lines of SQL. */
void review_case_add(Document *document, const Findings *findings, const char *heading,
                     const Ratio *ratio, size_t sql_lines);

#endif
