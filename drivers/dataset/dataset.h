/*
 * Built tables, which every round starts from: a stopped cluster in the cache, or a template
 * database on a running server. No client ever works on a dataset, only on copies.
 */
#ifndef PARTBENCH_DATASET_DATASET_H
#define PARTBENCH_DATASET_DATASET_H

#include "dataset/tables.h"
#include "server/server.h"

/* Starts the name of a fact for each refusal that its server met, and that failed nothing. */
#define DATASET_REFUSAL "refusal "

/* Starts as {0}. */
typedef struct {
    CacheEntry *entry; /* NULL for one that only this run may use */
    TreeImage *image;  /* NULL on a running server */
    Pairs facts;       /* as tables_build() gives them */
    Text ddl;          /* what made a design from its base */
} Dataset;

/* Who makes a dataset, and how. */
typedef struct {
    const Installation *installation;
    const Pairs *settings; /* as dataset_shaping_settings() gives them */
    TablesJob job;
} DatasetMaker;

/* The list of those among the user's settings that may leave a mark on the tables. */
Pairs dataset_shaping_settings(const DatasetSpec *spec, const Pairs *settings);
/* Equal for equal settings. */
uint64_t dataset_settings_digest(const Pairs *settings);

/* These fill a dataset from the cache if they can. Release it after a failure too. */
MUST_CHECK bool dataset_build(Dataset *dataset, const DatasetMaker *maker, Error *err);
/* The maker's spec is a design, and `base` has the tables of its base. */
MUST_CHECK bool dataset_redesign(Dataset *dataset, const Dataset *base, const DatasetMaker *maker,
                                 Error *err);
/* `built` with the rows in a file from dataset_dump_rows(), whose "row_order" fact is `digest`. */
MUST_CHECK bool dataset_reload(Dataset *dataset, const Dataset *built, const DatasetMaker *maker,
                               const char *rows, const char *digest, Error *err);
MUST_CHECK bool dataset_dump_rows(const Dataset *dataset, const DatasetMaker *maker,
                                  const char *rows, Error *err);
void dataset_release(Dataset *dataset);

ServerData dataset_data(const Dataset *dataset);
/* A whole number among its facts, or 0. */
int64_t dataset_count(const Dataset *dataset, const char *name);
/* The settings that its setup stored, for a prefix such as TABLES_SYSTEM_SETTING. */
Pairs dataset_stored_settings(const Dataset *dataset, const char *prefix);
/* The guarantees that its design lost, in a few words each, named from 1. */
Pairs dataset_given_up(const Dataset *dataset);
/* Adds its sentences of one kind, such as TABLES_CHANGE, unless they are in the list. */
void dataset_add_sentences(const Dataset *dataset, const char *prefix, List *sentences);

bool dataset_seems_cached(const Build *build, const DatasetSpec *spec, const Pairs *settings);
/* Rough costs of building tables. `build` is NULL for one that is yet to be compiled or fetched. */
double dataset_expected_seconds(const DatasetSpec *spec, const Build *build);
int64_t dataset_expected_bytes(const DatasetSpec *spec);

#endif
