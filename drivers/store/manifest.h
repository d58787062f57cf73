/* What a run says about itself in manifest.csv. */
#ifndef PARTBENCH_STORE_MANIFEST_H
#define PARTBENCH_STORE_MANIFEST_H

#include "plan/plan.h"
#include "store/facts.h"

/* What was learnt of one build before measuring. */
typedef struct {
    const Build *build;
    bool running;
    bool assertions;
    const char *compiler;    /* with its version, or NULL */
    Pairs settings;          /* that a reader should see; none gives away a path */
    List absent;             /* settings that another build has, and this one lacks */
    const char *tables_from; /* the build whose tables it runs on, or NULL for its own */
    bool rows_copied;
} BuildFacts;

typedef struct {
    const Plan *plan;
    const BuildFacts *builds;
    int64_t memory_limit;
    const char *pgbench_version; /* NULL without --driver pgbench */
    const List *warnings;
} ManifestSource;

/* The facts. */
Facts manifest_make(const ManifestSource *source);
/* The digests of the scripts, the tables and the method, by their names in the manifest.
 */
Pairs manifest_input_digests(const Plan *plan);
/* Adds the host's CPUs, and how the run is placed on them. */
void manifest_add_cpus(Facts *facts, const Plan *plan);

#endif
