/* The parts of a report. The mail and the page put them in different orders. */
#ifndef PARTBENCH_REPORT_SECTIONS_H
#define PARTBENCH_REPORT_SECTIONS_H

#include "report/document.h"
#include "report/shapes.h"

/* conditions.c */
void section_title(Document *document, const Analysis *analysis);
void section_builds(Document *document, const Analysis *analysis);
void section_warnings(Document *document, const Analysis *analysis);
/* The count of each verdict, the gate, and how verdicts are corrected. */
void section_verdicts(Document *document, const Analysis *analysis);

/* results.c */
void section_tables(Document *document, const View *view);

/* failures.c */
/* Where a build answered otherwise than the baseline: the statement, its values and both answers.
 */
void section_answers(Document *document, const Analysis *analysis);
/* Failed, missing and doubled cells. `logs` adds the end of each failed server's log. */
void section_failures(Document *document, const Analysis *analysis, bool logs);

/* evidence.c */
/* The largest changes, at a glance. */
void section_largest_changes(Document *document, const Analysis *analysis);
void section_evidence(Document *document, const Analysis *analysis);
void section_repeat(Document *document, const Analysis *analysis);

#endif
