/*
 * A stopped cluster that every round starts from, kept in the cache. No server ever runs on a
 * snapshot, only on copies, so it cannot get dirty.
 */
#ifndef PARTBENCH_DATASET_SNAPSHOT_H
#define PARTBENCH_DATASET_SNAPSHOT_H

#include "server/cluster.h"
#include "dataset/tables.h"

typedef struct {
    CacheEntry *entry; /* NULL for one that only this run may use */
    TreeImage *image;
    Pairs facts; /* as tables_build() gives them */
} Snapshot;

/* What initdb makes. */
MUST_CHECK bool snapshot_of_empty(Snapshot *snapshot, const Programs *tools, Error *err);
/* `empty` with a spec's tables, built under the user's `settings` unless the cache has them. */
MUST_CHECK bool snapshot_of_tables(Snapshot *snapshot, const Programs *tools, const Snapshot *empty,
                                   const TablesJob *job, const Pairs *settings, Error *err);
/* Call it after a failure too. */
void snapshot_release(Snapshot *snapshot);

/* Builds, specs and settings with one key give the same tables. */
uint64_t snapshot_key(const Build *build, const DatasetSpec *spec, const Pairs *settings);
bool snapshot_seems_cached(const Build *build, const DatasetSpec *spec, const Pairs *settings);

#endif
