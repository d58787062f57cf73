/* The part of a report's conditions that tells how the builds differ, and how they do not. */
#ifndef PARTBENCH_REPORT_BUILD_CONDITIONS_H
#define PARTBENCH_REPORT_BUILD_CONDITIONS_H

#include "analysis/analysis.h"
#include "report/document.h"

/* `manifest` is from as_run_facts(). What each build has for itself, and what they all have. */
void build_conditions_add(Document *document, const Analysis *analysis, const Facts *manifest);
/* The list of the variables that all builds had, or "". */
char *build_conditions_variables(const Analysis *analysis);
/* The account of the settings and turns by which partbench made the builds alike. */
char *build_conditions_equalising(const Analysis *analysis);

#endif
