/* A build's changed lines as facts of the manifest, and those that an arm ran as its evidence. */
#ifndef PARTBENCH_STORE_CHANGE_FACTS_H
#define PARTBENCH_STORE_CHANGE_FACTS_H

#include "builds/change.h"
#include "store/facts.h"

/* `change` may be NULL. */
void change_facts_add(Facts *manifest, const char *build, const Change *change);
/* Only its lines and `untraced`. NULL if the manifest tells of no change. */
Change *change_facts_read(const Facts *manifest, const char *build);

/* `counts` has one for each of the change's lines. */
void change_facts_add_counts(Facts *evidence, const Change *change, const int64_t *counts,
                             int64_t transactions);
/* For each of the change's lines, whether the arm ran it. NULL if the arm was not traced. */
bool *change_facts_read_runs(const Facts *evidence, const Change *change);

#endif
