/* How to make one set of tables: from a schema, or from the user's own psql file. */
#ifndef PARTBENCH_DATASET_SPEC_H
#define PARTBENCH_DATASET_SPEC_H

#include <stdint.h>

#include "dataset/schema.h"

#define DATASET_MAX_SETUP_BYTES (INT64_C(64) << 20)

typedef struct {
    char *description; /* for progress and the cache's listing */
    int32_t parts;
    Schema schema;    /* empty for a setup file */
    char *setup_path; /* NULL for a schema */
    char *setup_text;
    Pairs variables; /* that psql is given, or that the schema was read with */
    uint64_t digest; /* equal digests give equal tables on one build */
} DatasetSpec;

MUST_CHECK DatasetSpec *dataset_spec_from_schema(const char *path, const char *description,
                                                 int32_t parts, const Pairs *variables, Error *err);
MUST_CHECK DatasetSpec *dataset_spec_from_setup(const char *path, int32_t parts,
                                                const Pairs *variables, Error *err);
void dataset_spec_free(DatasetSpec *spec);

/* False when it uses other files or the clock, so that its text does not fix its tables. */
bool dataset_spec_is_repeatable(const DatasetSpec *spec);
/* What it does outside its own database, such as "ALTER SYSTEM", or NULL. */
const char *dataset_spec_outside_effect(const DatasetSpec *spec);
/* The caller's psql file that builds the same tables, with its variables scrubbed. */
char *dataset_spec_as_psql(const DatasetSpec *spec);

#endif
