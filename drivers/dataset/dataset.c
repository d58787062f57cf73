#include "dataset/dataset.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/digest.h"
#include "base/file.h"
#include "dataset/collation.h"
#include "dataset/rows.h"
#include "server/conn.h"

#define KIND "tables"
#define START_PATIENCE (60 * NS_PER_S)
#define SECONDS_A_DAY 86400
/* What a dump's text comes to, with its indexes. */
#define SETUP_BYTES_A_SECOND 8e6
#define STORED_BYTES_FOR_ONE 2

/* These size the server, or steer how it plans and commits, and so leave the same tables. */
static bool is_harmless(const char *name)
{
    static const char harmless[] =
        "plan_cache_mode max_locks_per_transaction max_connections max_files_per_process "
        "shared_buffers huge_pages fsync synchronous_commit full_page_writes wal_buffers "
        "max_wal_size min_wal_size checkpoint_timeout deadlock_timeout jit autovacuum "
        "constraint_exclusion max_parallel_workers_per_gather work_mem effective_cache_size "
        "temp_file_limit default_transaction_read_only";
    return str_has_word(harmless, name) || str_starts_with(name, "enable_") ||
           str_starts_with(name, "autovacuum_") || str_starts_with(name, "log_") ||
           str_ends_with(name, "_cost") || str_ends_with(name, "_timeout");
}

static bool steers_autovacuum(const char *name)
{
    return str_equal(name, "autovacuum") ||
           (str_starts_with(name, "autovacuum_") &&
            (str_ends_with(name, "_threshold") || str_ends_with(name, "_scale_factor")));
}

Pairs dataset_shaping_settings(const DatasetSpec *spec, const Pairs *settings)
{
    Pairs shaping = {0};
    for (const Pair *one = settings->items; one < settings->items + settings->count; one++) {
        /* Every dump names the timeouts, only to turn them off. */
        if (!is_harmless(one->name) ||
            (!spec->preparation.frozen && steers_autovacuum(one->name)) ||
            (dataset_spec_mentions(spec, one->name) && !(spec->setup && spec->setup->only_dumps)))
            pairs_set(&shaping, one->name, one->value);
    }
    return shaping;
}

uint64_t dataset_settings_digest(const Pairs *settings)
{
    uint64_t sum = 0; /* so that their order does not count */
    for (const Pair *one = settings->items; one < settings->items + settings->count; one++)
        sum += digest_string(digest_string(DIGEST_START, one->name), one->value);
    return sum;
}

static uint64_t key_of(const Build *build, const DatasetSpec *spec, const Pairs *settings)
{
    uint64_t key = digest_string(DIGEST_START, INSTALLATION_CACHE_VERSION);
    key = digest_int(digest_string(key, build->fingerprint), (int64_t)spec->digest);
    /* Not in the spec's digest, by which a saved run is resumed: the tables are the same. */
    key = spec->hides_partitions ? digest_string(key, "hides partitions") : key;
    if (spec->setup != NULL)
        key = digest_string(digest_string(key, "allows"), list_join(&spec->allowed_outside, "\n"));
    key = spec->dated ? digest_int(key, time(NULL) / SECONDS_A_DAY) : key;
    const Preparation *how = &spec->preparation;
    key = digest_int(digest_int(key, how->frozen), how->without_checksums);
    key = digest_string(key, how->locale != NULL ? how->locale : "");
    key = digest_string(key, how->role != NULL ? how->role : "");
    return digest_int(key, (int64_t)dataset_settings_digest(settings));
}

bool dataset_seems_cached(const Build *build, const DatasetSpec *spec, const Pairs *settings)
{
    return dataset_spec_is_repeatable(spec) &&
           cache_seems_ready(KIND, digest_label(key_of(build, spec, settings)).text);
}

typedef enum { WORK_BUILD, WORK_REDESIGN, WORK_RELOAD, WORK_DUMP } WorkKind;

/* What is done on a server that has `start` as its data. */
typedef struct {
    WorkKind kind;
    const DatasetMaker *maker;
    ServerData start;
    const char *rows; /* the file that is loaded or written */
    Dataset *made;    /* NULL when rows are only written */
} Work;

static bool work_at(const Work *work, const Pairs *endpoint, Error *err)
{
    const TablesJob *job = &work->maker->job;
    if (work->kind == WORK_BUILD)
        return tables_build(job, endpoint, &work->made->facts, err);
    if (work->kind == WORK_REDESIGN)
        return tables_redesign(job, endpoint, &work->made->facts, &work->made->ddl, err);
    if (work->kind == WORK_RELOAD)
        return tables_reload(job, endpoint, work->rows, &work->made->facts, err);
    PGconn *conn = conn_open(endpoint, START_PATIENCE, err);
    const bool ok = conn != NULL && rows_dump(conn, work->rows, job->patience, err);
    PQfinish(conn);
    return ok;
}

/* What changes a database is done on a new one, so that a failure leaves the old as it was. */
static bool work_on_running_server(const Work *work, Error *err)
{
    Remote *remote = work->maker->installation->remote;
    const bool writes = work->kind != WORK_DUMP;
    char *name = writes ? remote_name_database(remote) : str_copy(work->start.database);
    Pairs endpoint = remote_endpoint(remote, name, work->maker->settings);
    const DatasetSpec *spec = work->maker->job.spec;
    const bool ok =
        (work->kind == WORK_BUILD && collation_matters(spec)
             ? collation_create_remote(spec, remote, work->maker->installation->build->major, name,
                                       &work->made->facts, err)
             : !writes || remote_create_database(remote, name, work->start.database, err)) &&
        work_at(work, &endpoint, err);
    if (writes)
        pairs_set(&work->made->facts, "database", name);
    return ok;
}

/* A design adds to its base's facts, so each has a name of its own. */
static void note_refusals(const Cluster *cluster, Pairs *facts)
{
    const List refusals = cluster_refusals(cluster);
    for (size_t i = 0; i < refusals.count; i++)
        pairs_set(facts, str_format(DATASET_REFUSAL "%zu", facts->count), refusals.items[i]);
}

/* Leaves the stopped cluster in `target`, unless that is NULL. */
static bool work_on_cluster(const Work *work, const char *target, Error *err)
{
    Pairs settings = {0};
    pairs_set(&settings, "fsync", "off");
    pairs_set(&settings, "full_page_writes", "off");
    pairs_set(&settings, "autovacuum", "off");
    pairs_set(&settings, "jit", "off");
    /* A posted setup may create every partition in one transaction. */
    pairs_set(&settings, "max_locks_per_transaction", "2048");
    pairs_set_all(&settings, work->maker->settings);

    Server *server = server_new(work->maker->installation, err);
    const bool ok = server != NULL && server_restore(server, &work->start, err) &&
                    server_launch(server, &(ClusterLaunch){.settings = &settings}, err) &&
                    server_await(server, START_PATIENCE, err) &&
                    work_at(work, server_endpoint(server), err) &&
                    (target == NULL || cluster_save(server_cluster(server), target, err));
    if (!ok && server != NULL && (err->kind == ERROR_CRASH || err->kind == ERROR_TIMEOUT)) {
        cluster_has_ended(server_cluster(server), err->kind == ERROR_CRASH ? NS_PER_S : 0);
        char *tail = file_tail(cluster_log(server_cluster(server)), 12);
        error_detail(err, "%s", tail);
    }
    if (!ok)
        server_explain(server, err);
    else if (work->made != NULL)
        note_refusals(server_cluster(server), &work->made->facts);
    server_free(server);
    return ok;
}

/* Writes a design's DDL to its new entry, or reads it from one that is ready. */
static bool keep_ddl(Dataset *dataset, Error *err)
{
    char *path = path_join(cache_folder(dataset->entry), "design.sql");
    Text *ddl = &dataset->ddl;
    return ddl->length > 0
               ? cache_is_ready(dataset->entry) || file_write(path, ddl->data, ddl->length, err)
               : !file_exists(path) || file_read(path, INT32_MAX, ddl, err);
}

/* `variant` tells apart datasets of one spec that were made from other rows. */
static bool make(Dataset *dataset, const Work *work, const char *variant, Error *err)
{
    const DatasetMaker *maker = work->maker;
    const DatasetSpec *spec = maker->job.spec;
    const Build *build = maker->installation->build;
    if (maker->installation->remote != NULL)
        return work_on_running_server(work, err);
    if (dataset_spec_is_repeatable(spec)) {
        const uint64_t key = key_of(build, spec, maker->settings);
        dataset->entry = cache_acquire(
            KIND, digest_label(variant != NULL ? digest_string(key, variant) : key).text, err);
        if (dataset->entry == NULL)
            return false;
        /* An entry's facts and DDL come from a user's setup, and lie beside its data folder. */
        const char *entries = path_folder(cache_folder(dataset->entry));
        if (chmod(entries, 0700) != 0)
            return FAIL_ERRNO(err, "could not make \"%s\" private", entries);
    }
    CacheEntry *entry = dataset->entry;
    char *data = entry != NULL ? path_join(cache_folder(entry), "data")
                               : scratch_new_path(maker->job.scratch, KIND);
    char *description = str_format("%s on PostgreSQL %s", spec->description, build->version);
    const bool ok =
        entry != NULL && cache_is_ready(entry)
            ? keep_ddl(dataset, err)
            : work_on_cluster(work, data, err) &&
                  (entry == NULL || (keep_ddl(dataset, err) &&
                                     cache_publish(entry, description, &dataset->facts, err)));
    if (ok && entry != NULL)
        pairs_set_all(&dataset->facts, cache_facts(entry));
    dataset->image = ok ? tree_image_new(data, err) : NULL;
    return dataset->image != NULL;
}

bool dataset_build(Dataset *dataset, const DatasetMaker *maker, Error *err)
{
    const Work work = {WORK_BUILD, maker, {maker->installation->empty, NULL}, NULL, dataset};
    return make(dataset, &work, NULL, err);
}

static bool redesign(Dataset *dataset, const Dataset *base, const DatasetMaker *maker,
                     const char *origin, const char *variant, Error *err)
{
    pairs_set_all(&dataset->facts, &base->facts);
    pairs_set(&dataset->facts, "origin", origin);
    const Work work = {WORK_REDESIGN, maker, dataset_data(base), NULL, dataset};
    return make(dataset, &work, variant, err);
}

/* A design in the cache may stem from an earlier base, whose rows came out otherwise. */
bool dataset_redesign(Dataset *dataset, const Dataset *base, const DatasetMaker *maker, Error *err)
{
    /* The size tells a base that was loaded again, and so packed, from one that was not. */
    char *origin =
        str_format("%s-%s", pairs_get(&base->facts, "row_order"), pairs_get(&base->facts, "bytes"));
    bool ok = redesign(dataset, base, maker, origin, NULL, err);
    if (ok && !str_equal(pairs_get(&dataset->facts, "origin"), origin)) {
        dataset_release(dataset);
        ok = redesign(dataset, base, maker, origin, origin, err);
    }
    return ok;
}

bool dataset_reload(Dataset *dataset, const Dataset *built, const DatasetMaker *maker,
                    const char *rows, const char *digest, Error *err)
{
    const char *untidy = pairs_get(&built->facts, TABLES_UNTIDY);
    if (untidy != NULL)
        return FAIL(err, ERROR_INPUT, "a copy would lack the dead rows or old statistics of %s",
                    untidy);
    pairs_set_all(&dataset->facts, &built->facts);
    text_add(&dataset->ddl, text_string(&built->ddl));
    const Work work = {WORK_RELOAD, maker, dataset_data(built), rows, dataset};
    return make(dataset, &work, digest, err);
}

bool dataset_dump_rows(const Dataset *dataset, const DatasetMaker *maker, const char *rows,
                       Error *err)
{
    const Work work = {WORK_DUMP, maker, dataset_data(dataset), rows, NULL};
    return maker->installation->remote != NULL ? work_on_running_server(&work, err)
                                               : work_on_cluster(&work, NULL, err);
}

void dataset_release(Dataset *dataset)
{
    tree_image_free(dataset->image);
    cache_release(dataset->entry);
    *dataset = (Dataset){0};
}

ServerData dataset_data(const Dataset *dataset)
{
    return (ServerData){dataset->image, pairs_get(&dataset->facts, "database")};
}

int64_t dataset_count(const Dataset *dataset, const char *name)
{
    return number_int_or(pairs_get(&dataset->facts, name), 0);
}

Pairs dataset_stored_settings(const Dataset *dataset, const char *prefix)
{
    Pairs settings = {0};
    for (size_t i = 0; i < dataset->facts.count; i++) {
        const Pair *fact = &dataset->facts.items[i];
        const char *name = str_starts_with(fact->name, prefix) ? fact->name + strlen(prefix) : NULL;
        if (name != NULL && !cluster_owns_setting(name))
            pairs_set(&settings, name, fact->value);
    }
    return settings;
}

void dataset_add_sentences(const Dataset *dataset, const char *prefix, List *sentences)
{
    for (size_t i = 0; i < dataset->facts.count; i++) {
        if (str_starts_with(dataset->facts.items[i].name, prefix))
            list_add_once(sentences, dataset->facts.items[i].value);
    }
}

Pairs dataset_given_up(const Dataset *dataset)
{
    Pairs guarantees = {0};
    for (size_t i = 0; i < dataset->facts.count; i++) {
        const Pair *fact = &dataset->facts.items[i];
        if (str_starts_with(fact->name, TABLES_GIVEN_UP))
            pairs_set(&guarantees, fact->name + strlen(TABLES_GIVEN_UP), fact->value);
    }
    return guarantees;
}

static int64_t setup_bytes(const DatasetSpec *spec)
{
    return spec->setup != NULL ? spec->setup->bytes : 0;
}

double dataset_expected_seconds(const DatasetSpec *spec, const Build *build)
{
    const double count = fmax(spec->parts, 0);
    const bool linear = spec->hides_partitions && (build == NULL || build->bindir[0] != '\0');
    return 0.5 + (double)setup_bytes(spec) / SETUP_BYTES_A_SECOND + 1.2e-3 * count +
           (linear ? 1e-3 : 5e-7 * count) * count;
}

int64_t dataset_expected_bytes(const DatasetSpec *spec)
{
    return 48 * MEGABYTE + STORED_BYTES_FOR_ONE * setup_bytes(spec) +
           number_max(spec->parts, 0) * (INT64_C(56) << 10);
}
