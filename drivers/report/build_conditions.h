/* The part of a report's conditions that tells how the builds differ, and how they do not. */
#ifndef PARTBENCH_REPORT_BUILD_CONDITIONS_H
#define PARTBENCH_REPORT_BUILD_CONDITIONS_H

#include "analysis/analysis.h"
#include "report/document.h"

/* What each build has for itself, and then what they all have. */
void build_conditions_add(Document *document, const Analysis *analysis);
/* The caller's account of what partbench did so that the builds differ in nothing else. */
char *build_conditions_equalising(const Analysis *analysis);

#endif
