#include "server/installation.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "builds/change.h"
#include "server/cluster.h"

static bool open_empty_cluster(Installation *installation, bool without_checksums, Error *err)
{
    const Build *build = installation->build;
    const uint64_t key =
        digest_string(digest_string(DIGEST_START, INSTALLATION_CACHE_VERSION), build->fingerprint);
    CacheEntry *entry =
        cache_acquire("clusters", digest_label(digest_int(key, without_checksums)).text, err);
    if (entry == NULL)
        return false;
    installation->empty_entry = entry;
    char *data = path_join(cache_folder(entry), "data");
    bool ok = true;
    if (!cache_is_ready(entry)) {
        char *description = str_format("an empty cluster on PostgreSQL %s", build->version);
        Cluster *cluster = cluster_new(&installation->programs, err);
        ok = cluster != NULL && cluster_initialise(cluster, without_checksums, err) &&
             cluster_save(cluster, data, err) && cache_publish(entry, description, NULL, err);
        cluster_free(cluster);
    }
    installation->empty = ok ? tree_image_new(data, err) : NULL;
    return installation->empty != NULL;
}

Installation *installation_open(const char *spec, const SourceOptions *options,
                                const Build *baseline, Scratch *scratch, bool without_checksums,
                                Error *err)
{
    Installation *installation = mem_alloc(1, sizeof *installation);
    bool ok = false;
    if (spec != NULL && uri_names_server(spec)) {
        installation->remote = remote_open(spec, err);
        ok = installation->remote != NULL &&
             (installation->build = remote_describe(installation->remote, err)) != NULL;
    } else {
        installation->build = build_resolve(spec, options, err);
        ok = installation->build != NULL &&
             (baseline == NULL || change_add(installation->build, baseline, err)) &&
             programs_open(&installation->programs, installation->build, scratch, err) &&
             open_empty_cluster(installation, without_checksums, err);
    }
    if (ok)
        return installation;
    installation_close(installation);
    return NULL;
}

void installation_close(Installation *installation)
{
    if (installation == NULL)
        return;
    remote_close(installation->remote);
    tree_image_free(installation->empty);
    cache_release(installation->empty_entry);
    programs_close(&installation->programs);
    build_free(installation->build);
}

bool installations_share_a_server(const Installation *a, const Installation *b)
{
    return a->remote != NULL && b->remote != NULL && remote_is_same_server(a->remote, b->remote);
}
