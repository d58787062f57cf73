/* How to make one set of tables: from a schema, or from the user's own psql file. */
#ifndef PARTBENCH_DATASET_RECIPE_H
#define PARTBENCH_DATASET_RECIPE_H

#include <stdint.h>

#include "dataset/schema.h"

#define RECIPE_MAX_SETUP_BYTES (INT64_C(64) << 20)

typedef struct {
    char *description; /* for progress and the cache's listing */
    int32_t parts;
    Schema schema;    /* empty for a setup file */
    char *setup_path; /* NULL for a schema */
    char *setup_text;
    Pairs variables; /* that psql is given, or that the schema was read with */
    uint64_t digest; /* equal digests give equal tables on one build */
} Recipe;

MUST_CHECK Recipe *recipe_from_schema(const char *path, const char *description, int32_t parts,
                                      const Pairs *variables, Error *err);
MUST_CHECK Recipe *recipe_from_setup(const char *path, int32_t parts, const Pairs *variables,
                                     Error *err);
void recipe_free(Recipe *recipe);

/* False when it uses other files or the clock, so that its text does not fix its tables. */
bool recipe_is_repeatable(const Recipe *recipe);
/* What it does outside its own database, such as "ALTER SYSTEM", or NULL. */
const char *recipe_outside_effect(const Recipe *recipe);
/* The caller's psql file that builds the same tables, with its variables scrubbed. */
char *recipe_as_psql(const Recipe *recipe);

#endif
