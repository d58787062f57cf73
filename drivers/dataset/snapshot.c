#include "dataset/snapshot.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"

/* Change it when the same build and spec would give a different snapshot. */
#define LAYOUT "1"

/* Any setting but these might leave a mark on the tables, and so is part of their key. */
static bool shapes_tables(const char *name)
{
    static const char harmless[] =
        "plan_cache_mode max_locks_per_transaction max_connections max_files_per_process "
        "shared_buffers huge_pages fsync synchronous_commit full_page_writes wal_buffers "
        "max_wal_size min_wal_size checkpoint_timeout deadlock_timeout jit autovacuum "
        "constraint_exclusion enable_partition_pruning max_parallel_workers_per_gather";
    return !str_has_word(harmless, name);
}

uint64_t snapshot_key(const Build *build, const DatasetSpec *spec, const Pairs *settings)
{
    uint64_t key = digest_string(digest_string(DIGEST_START, LAYOUT), build->fingerprint);
    key = digest_int(key, (int64_t)spec->digest);
    for (size_t i = 0; i < settings->count; i++) {
        if (shapes_tables(settings->items[i].name))
            key = digest_string(digest_string(key, settings->items[i].name),
                                settings->items[i].value);
    }
    return key;
}

bool snapshot_seems_cached(const Build *build, const DatasetSpec *spec, const Pairs *settings)
{
    return dataset_spec_is_repeatable(spec) &&
           cache_seems_ready("tables", digest_label(snapshot_key(build, spec, settings)).text);
}

static bool open_image(Snapshot *snapshot, const char *data, Error *err)
{
    if (snapshot->entry != NULL)
        pairs_set_all(&snapshot->facts, cache_facts(snapshot->entry));
    snapshot->image = tree_image_new(data, err);
    return snapshot->image != NULL;
}

static bool publish(Snapshot *snapshot, const Programs *tools, const char *what, Error *err)
{
    char *description = str_format("%s on PostgreSQL %s", what, tools->build->version);
    const bool ok = snapshot->entry == NULL ||
                    cache_publish(snapshot->entry, description, &snapshot->facts, err);
    free(description);
    return ok;
}

bool snapshot_of_empty(Snapshot *snapshot, const Programs *tools, Error *err)
{
    const uint64_t key =
        digest_string(digest_string(DIGEST_START, LAYOUT), tools->build->fingerprint);
    *snapshot = (Snapshot){.entry = cache_acquire("clusters", digest_label(key).text, err)};
    if (snapshot->entry == NULL)
        return false;
    char *data = path_join(cache_folder(snapshot->entry), "data");
    bool ok = true;
    if (!cache_is_ready(snapshot->entry)) {
        Cluster *cluster = cluster_new(tools, err);
        ok = cluster != NULL && cluster_initialise(cluster, err) &&
             cluster_save(cluster, data, err) && publish(snapshot, tools, "an empty cluster", err);
        cluster_free(cluster);
    }
    ok = ok && open_image(snapshot, data, err);
    free(data);
    return ok;
}

static Pairs building_settings(const Pairs *users)
{
    Pairs settings = {0};
    pairs_set(&settings, "fsync", "off");
    pairs_set(&settings, "full_page_writes", "off");
    pairs_set(&settings, "autovacuum", "off");
    pairs_set(&settings, "jit", "off");
    /* A posted setup may create every partition in one transaction. */
    pairs_set(&settings, "max_locks_per_transaction", "2048");
    for (size_t i = 0; i < users->count; i++) {
        if (shapes_tables(users->items[i].name))
            pairs_set(&settings, users->items[i].name, users->items[i].value);
    }
    return settings;
}

static bool build_tables(Snapshot *snapshot, const Programs *tools, const Snapshot *empty,
                         const TablesJob *job, const Pairs *users, const char *data, Error *err)
{
    Pairs settings = building_settings(users);
    Cluster *cluster = cluster_new(tools, err);
    const bool ok = cluster != NULL && cluster_restore(cluster, empty->image, err) &&
                    cluster_launch(cluster, &settings, err) &&
                    cluster_await(cluster, 60 * NS_PER_S, err) &&
                    tables_build(job, cluster_endpoint(cluster), &snapshot->facts, err) &&
                    cluster_save(cluster, data, err);
    if (!ok && cluster != NULL && (err->kind == ERROR_CRASH || err->kind == ERROR_TIMEOUT)) {
        cluster_has_ended(cluster, err->kind == ERROR_CRASH ? NS_PER_S : 0);
        char *tail = file_tail(cluster_log(cluster), 12);
        error_detail(err, "%s", tail);
        free(tail);
    }
    cluster_free(cluster);
    pairs_free(&settings);
    return ok;
}

bool snapshot_of_tables(Snapshot *snapshot, const Programs *tools, const Snapshot *empty,
                        const TablesJob *job, const Pairs *settings, Error *err)
{
    *snapshot = (Snapshot){0};
    if (dataset_spec_is_repeatable(job->spec)) {
        const uint64_t key = snapshot_key(tools->build, job->spec, settings);
        snapshot->entry = cache_acquire("tables", digest_label(key).text, err);
        if (snapshot->entry == NULL)
            return false;
    }
    char *data = snapshot->entry != NULL ? path_join(cache_folder(snapshot->entry), "data")
                                         : scratch_new_path(tools->scratch, "tables");
    bool ok = snapshot->entry != NULL && cache_is_ready(snapshot->entry);
    ok = ok || (build_tables(snapshot, tools, empty, job, settings, data, err) &&
                publish(snapshot, tools, job->spec->description, err));
    ok = ok && open_image(snapshot, data, err);
    free(data);
    return ok;
}

void snapshot_release(Snapshot *snapshot)
{
    tree_image_free(snapshot->image);
    cache_release(snapshot->entry);
    pairs_free(&snapshot->facts);
    *snapshot = (Snapshot){0};
}
