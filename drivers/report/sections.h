/* The parts of a report. Every format has them in one order: the answer, tables, conditions. */
#ifndef PARTBENCH_REPORT_SECTIONS_H
#define PARTBENCH_REPORT_SECTIONS_H

#include "report/document.h"
#include "report/shapes.h"

/* answer.c */
void section_title(Document *document, const Analysis *analysis);
/* The verdicts, the gate, what is ruled out, and the largest changes with their causes. */
void section_verdicts(Document *document, const Analysis *analysis);

/* choice_text.c */
/* The design to choose, in a run that was to choose one. */
void section_choice(Document *document, const Analysis *analysis);
/* What each design reads and holds. */
void section_design_costs(Document *document, const Analysis *analysis);

/* scope.c */
void section_scope(Document *document, const Analysis *analysis);

/* failures.c */
/* Failed, skipped, missing and doubled cells. `logs` adds the end of each failed server's log. */
void section_failures(Document *document, const Analysis *analysis, bool logs);

/* warning_text.c */
void section_warnings(Document *document, const Analysis *analysis);

/* results.c */
void section_tables(Document *document, const View *view);

/* load_tables.c */
/* Each script under its rate, and each action with what it did to the load. */
void section_load(Document *document, const Analysis *analysis);

/* conditions.c */
void section_conditions(Document *document, const Analysis *analysis);

/* evidence.c: what only the page has room for */
void section_evidence(Document *document, const Analysis *analysis);
void section_repeat(Document *document, const Analysis *analysis);

#endif
