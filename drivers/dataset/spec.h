/* How to make one set of tables: from a schema, or from the user's own psql file. */
#ifndef PARTBENCH_DATASET_SPEC_H
#define PARTBENCH_DATASET_SPEC_H

#include <stdint.h>

#include "dataset/design.h"
#include "dataset/schema.h"
#include "dataset/setup.h"

typedef struct DatasetSpec {
    char *description; /* for progress and the cache's listing */
    int32_t parts;
    Schema schema;   /* empty for a setup */
    List setups;     /* the paths of the files, in order; none for a schema */
    Setup *setup;    /* what they hold, or NULL */
    Pairs variables; /* that psql is given, or that the schema was read with */
    uint64_t digest; /* equal digests give equal tables on one build */
    /* Whether our own servers make its partitions as inheritance.h tells. */
    bool hides_partitions;
    /* For a design of --partition-by, which starts from the tables of another spec. */
    const struct DatasetSpec *base;
    char *design; /* from design_query() */
} DatasetSpec;

MUST_CHECK DatasetSpec *dataset_spec_from_schema(const char *path, const char *description,
                                                 int32_t parts, const Pairs *variables, Error *err);
/* Sets `hides_partitions` where the schema allows it, and has enough partitions to gain by it. */
void dataset_spec_allow_hiding(DatasetSpec *spec);
MUST_CHECK DatasetSpec *dataset_spec_from_setups(const List *paths, int32_t parts,
                                                 const Pairs *variables, Error *err);
/* The same setup with other variables. Its files are not read again. */
DatasetSpec *dataset_spec_with_variables(const DatasetSpec *spec, int32_t parts,
                                         const Pairs *variables);
/* `base` must outlive it. */
MUST_CHECK DatasetSpec *dataset_spec_from_design(const DatasetSpec *base, const Design *design,
                                                 Error *err);
void dataset_spec_free(DatasetSpec *spec);

/* Whether its SQL has that word or those words in a row, in any case. */
bool dataset_spec_mentions(const DatasetSpec *spec, const char *phrase);
/* Whether a setup may read that psql variable. */
bool dataset_spec_may_use(const DatasetSpec *spec, const char *variable);
/* Whether it calls a function that gives other values each time, such as random() or now(). */
bool dataset_spec_is_volatile(const DatasetSpec *spec);
/* False when it uses other files or the clock, so that its text does not fix its tables. */
bool dataset_spec_is_repeatable(const DatasetSpec *spec);
/* What it does outside its own database, such as "ALTER SYSTEM", or NULL. */
const char *dataset_spec_outside_effect(const DatasetSpec *spec);
/*
 * The caller's psql file that builds the same tables, with its variables scrubbed. It includes the
 * copies of a setup's files. `ddl` is what a design came to, or NULL to have it worked out.
 */
char *dataset_spec_as_psql(const DatasetSpec *spec, const SetupCopy *copy, const char *ddl);
/* The caller's value, scrubbed as NAME=VALUE, since the name may show it to be a password. */
char *dataset_public_value(const Pair *variable);

#endif
