/* How to make one set of tables: from a schema, or from the user's own psql file. */
#ifndef PARTBENCH_DATASET_SPEC_H
#define PARTBENCH_DATASET_SPEC_H

#include <stdint.h>

#include "dataset/design.h"
#include "dataset/schema.h"
#include "dataset/setup_copy.h"

/* What is done around a spec's SQL. It is in the cache's key, and not in the spec's digest. */
typedef struct {
    bool frozen;            /* by VACUUM (FREEZE, ANALYZE), or else left to autovacuum's rules */
    bool without_checksums; /* as its cluster was made */
    const char *locale;     /* of --locale, or NULL */
    const char *role;       /* of --role, or NULL */
} Preparation;

typedef struct DatasetSpec {
    char *description; /* for progress and the cache's listing */
    int32_t parts;
    Schema schema; /* empty for a setup */
    char *schema_path;
    List setups;     /* the paths of the files, in order; none for a schema */
    Setup *setup;    /* what they hold, or NULL */
    Pairs variables; /* that psql is given, or that the schema was read with */
    uint64_t digest; /* equal digests give equal tables on one build */
    Preparation preparation;
    /* What its servers may reach, as --allow-outside gives it. */
    List allowed_outside;
    /* Whether our own servers make its partitions as inheritance.h tells. */
    bool hides_partitions;
    /* For a design of --partition-by, which starts from the tables of another spec. */
    const struct DatasetSpec *base;
    List design; /* from design_queries() */
    bool dated;  /* its bounds suit the day on which they were worked out */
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

/* Whether its SQL has that word or those words in a row, in any case. */
bool dataset_spec_mentions(const DatasetSpec *spec, const char *phrase);
/* Whether a setup may read that psql variable. */
bool dataset_spec_may_use(const DatasetSpec *spec, const char *variable);
/* Whether it calls a function that gives other values each time, such as random() or now(). */
bool dataset_spec_is_volatile(const DatasetSpec *spec);
/* False when it uses other files or the clock, so that its text does not fix its tables. */
bool dataset_spec_is_repeatable(const DatasetSpec *spec);
/* How a setup runs SQL that cannot be read beforehand, such as "pg_restore", or NULL. */
const char *dataset_spec_unread_sql(const DatasetSpec *spec);
/* Whether a setup has the output of pg_dump, or loads something that may be. */
bool dataset_spec_may_load_dump(const DatasetSpec *spec);
/* For a server that cannot be confined: refuses a dump with a way out that is not allowed. */
MUST_CHECK bool dataset_spec_check_unconfined(const DatasetSpec *spec, Error *err);
/* Refuses that, and what reaches outside its own database, such as ALTER SYSTEM. */
MUST_CHECK bool dataset_spec_check_for_running_server(const DatasetSpec *spec, Error *err);
/* The value, scrubbed as NAME=VALUE, since the name may show it to be a password. */
char *dataset_public_value(const Pair *variable);

#endif
