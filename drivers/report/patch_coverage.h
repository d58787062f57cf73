/* Which of a patch's lines the workloads ran: in words, as a listing, and as CSV. */
#ifndef PARTBENCH_REPORT_PATCH_COVERAGE_H
#define PARTBENCH_REPORT_PATCH_COVERAGE_H

#include "analysis/analysis.h"
#include "report/document.h"

/* For a report's first lines. These two add nothing unless builds from source differ. */
void section_coverage(Document *document, const Analysis *analysis);
/* For the page: each changed line, marked as run or not. */
void section_changed_lines(Document *document, const Analysis *analysis);
/* Whether the build was traced and ran none of its changed lines, so that no loss is ruled out. */
bool patch_coverage_is_nil(const Analysis *analysis, size_t build);
/* NULL if no build was traced. */
char *patch_coverage_csv(const Analysis *analysis);

#endif
