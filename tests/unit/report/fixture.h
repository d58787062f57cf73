/* The reports of made-up runs. Every string that these give lasts until the test ends. */
#ifndef PARTBENCH_TESTS_REPORT_FIXTURE_H
#define PARTBENCH_TESTS_REPORT_FIXTURE_H

#include "../analysis/fake_run.h"
#include "report/report.h"

/* Asks for text, with no gate, no files and no plots. `names` is a list with commas. */
ReportRequest fixture_request(const char *names);
const char *fixture_report(ReportRequest request, ReportTotals *totals);
/* The message of the ERROR_INPUT that the request must end in. */
const char *fixture_refusal(ReportRequest request);
/* Writes the run "run" and gives its report. */
const char *fixture_write_and_report(const FakeRun *run, ReportFormat format);
/* A field of a CSV, with rows counted from 0. */
const char *fixture_field(const char *csv, size_t row, const char *column);
double fixture_number(const char *csv, size_t row, const char *column);

/* Both take any run of white space for one space, so that folding and padding do not matter. */
void assert_says(const char *text, const char *words);
void assert_silent(const char *text, const char *words);

#endif
