/* Reads the lines of EXPLAIN (ANALYZE, VERBOSE). */
#ifndef PARTBENCH_DIAGNOSE_PLAN_TEXT_H
#define PARTBENCH_DIAGNOSE_PLAN_TEXT_H

#include "base/list.h"

/* The figure after a label such as "Planning Time:", or NAN. */
double plan_text_milliseconds(const List *lines, const char *label);
/* The qualified name of each table that a scan ran on, one to a line. */
char *plan_text_scanned_tables(const List *lines);
/* Whether it still has a statement's $n, which a custom plan has replaced by its value. */
bool plan_text_has_parameter(const List *lines);
/* As one text. A plan over thousands of partitions keeps its start and its end. */
char *plan_text_shortened(const List *lines);

#endif
