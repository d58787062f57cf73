/* Tables of the facts that differ: among the builds of a run, or between two runs. */
#ifndef PARTBENCH_REPORT_DIFFERENCES_H
#define PARTBENCH_REPORT_DIFFERENCES_H

#include "report/table.h"
#include "store/sample.h"

/* One side: a manifest's facts about one item. */
typedef struct {
    const char *heading;
    const Facts *manifest;
    const char *item; /* a build, or "" for the run and the host */
} FactSource;

/* A header, to which the others add a row for each difference. */
Table differences_start(const FactSource *sources, size_t count);
/* Gives whether the fact differs. */
bool differences_add_fact(Table *table, const FactSource *sources, size_t count, const char *kind,
                          const char *name);
/* Source, flags, compiler and settings. Of long flag lists it shows only the flags that differ. */
void differences_add_build(Table *table, const FactSource *sources, size_t count);
/* The builds' own scripts, from as_run_facts(). */
void differences_add_scripts(Table *table, const FactSource *sources, size_t count);
/* The list of the variables that the builds have in common: ":scale=3, :skew=1.1". */
char *differences_shared_variables(const FactSource *sources, size_t count);
/* The list of what the builds have in common: version, compiler, flags, assertions. */
char *differences_shared(const FactSource *sources, size_t count);

#endif
