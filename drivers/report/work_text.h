/* Sentences on the work behind a ratio: other answers, lost rows, no rows, and what was given up.
 */
#ifndef PARTBENCH_REPORT_WORK_TEXT_H
#define PARTBENCH_REPORT_WORK_TEXT_H

#include "analysis/analysis.h"
#include "report/document.h"

/* Each arm whose work keeps it from a verdict, with the statement and the cure. */
void section_work(Document *document, const Analysis *analysis);
/* Such as "lost 294 rows of events under the load", or NULL. */
char *work_text_wrong_rows(const ArmAnalysis *arm);

/* Such as "unique (id) and foreign key from child": what only the ratio's own arm lost. Or "". */
char *work_text_given_up(const Ratio *ratio);
/* A sentence for each such list, with the arms that lost it. */
void work_text_add_given_up(Document *document, const Analysis *analysis, BlockKind kind);

#endif
