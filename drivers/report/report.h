/* Comparisons, tables, plots and the page, from saved runs. Nothing here needs a server. */
#ifndef PARTBENCH_REPORT_REPORT_H
#define PARTBENCH_REPORT_REPORT_H

#include <stdint.h>

#include "base/list.h"
#include "base/text.h"

typedef enum { FORMAT_TEXT, FORMAT_MARKDOWN, FORMAT_CSV, FORMAT_JSON } ReportFormat;

typedef struct {
    const List *folders;   /* one run, or the shards of one */
    const char *out;       /* where the derived files go; NULL writes none */
    ReportFormat format;   /* of `output` */
    const char *shape;     /* builds, clients or latency; NULL follows the manifest or the matrix */
    double fail_if_slower; /* percent. NAN tells of the run's own gate, but totals none */
    bool skip_plots;       /* leave out gnuplot, and so the page's plots */
} ReportRequest;

typedef struct {
    int32_t finished; /* cells in which every build has an outcome */
    int32_t failed;   /* of those, the cells in which some build is not ok */
    int32_t missing;  /* cells that these folders should hold and do not */
    int32_t slower;   /* comparisons that fail the gate */
    int32_t unjudged; /* comparisons that the gate cannot judge, as they have no interval */
} ReportTotals;

/*
 * Puts the report in `output`, and writes summary.csv, report.txt, report.html and the plots.
 * Without gnuplot it warns and does the rest. When only the writing fails, `output` and `totals`
 * are still filled in.
 */
MUST_CHECK bool report_make(const ReportRequest *request, Text *output, ReportTotals *totals,
                            Error *err);
/* What differs between two runs: builds, settings, host, and the cells that moved. */
MUST_CHECK bool report_diff(const char *before, const char *after, ReportFormat format,
                            Text *output, Error *err);

#endif
