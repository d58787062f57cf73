/*
 * All the datasets of a run. Builds that can read the same files share one. Where a spec is built
 * more than once and its rows come out differently, all get the rows of the first.
 */
#ifndef PARTBENCH_DATASET_DATASET_SET_H
#define PARTBENCH_DATASET_DATASET_SET_H

#include "dataset/dataset.h"

/* One spec, on one build, under some settings. */
typedef struct DatasetUse {
    const DatasetSpec *spec;
    const Installation *installation;
    const char *build;             /* its name */
    Pairs settings;                /* those that shape the tables */
    const struct DatasetUse *base; /* of its spec's base, or NULL */
    /* The rest is known once the set is built. */
    const struct DatasetUse *maker; /* itself, or an earlier use whose dataset it shares */
    Dataset built;
    Dataset reloaded;
    bool rows_copied;
    Error *failure; /* NULL unless this build could not make the tables */
} DatasetUse;

/* The first three are the caller's to fill in. */
typedef struct {
    Scratch *scratch;
    int64_t patience; /* ns, after which a server that builds tables counts as hung */
    bool shared;      /* whether different builds may share a dataset */
    DatasetUse **uses;
    size_t count;
    size_t built; /* of those */
} DatasetSet;

/* Gives the set's own use, new or not. Want a baseline's first. */
const DatasetUse *dataset_set_want(DatasetSet *set, const DatasetSpec *spec,
                                   const Installation *installation, const char *build,
                                   const Pairs *settings);
/*
 * Builds them, several at a time. One that a server fails to make gets its `failure`, and the run
 * goes on. A mistake in the user's own SQL fails the call.
 */
MUST_CHECK bool dataset_set_build(DatasetSet *set, List *warnings, Error *err);
/* The sentences on what PostgreSQL demanded of the designs, each once. */
List dataset_set_changes(const DatasetSet *set);
void dataset_set_free(DatasetSet *set);

const Dataset *dataset_in_use(const DatasetUse *use);
/* Whether chance may have given two uses different rows, which nothing could make equal. */
bool datasets_differ_by_chance(const DatasetUse *a, const DatasetUse *b);
/* Whether one's servers can run on files that the other made. */
bool builds_can_share_tables(const Build *a, const Build *b);

#endif
