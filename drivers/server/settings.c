#include "server/settings.h"

#include <string.h>

#include "base/assets.h"
#include "base/conf.h"
#include "base/mem.h"
#include "base/number.h"
#include "server/conn.h"

#define START_PATIENCE (60 * NS_PER_S)

/* A pooler may be set to drop a connection's options without a word. */
static bool check_arrived(const PGresult *result, const Pairs *settings, Error *err)
{
    for (int row = 0; row < PQntuples(result); row++) {
        const char *name = PQgetvalue(result, row, 0);
        if (pairs_get(settings, name) != NULL && str_equal(PQgetvalue(result, row, 4), "f"))
            return FAIL(err, ERROR_INPUT, "the setting \"%s\" did not reach the server", name);
    }
    return true;
}

static bool read_back(const Server *server, const Pairs *settings, ShownSettings *shown, Error *err)
{
    PGconn *conn = conn_open(server_endpoint(server), START_PATIENCE, err);
    PGresult *result = conn == NULL
                           ? NULL
                           : conn_query(conn,
                                        "SELECT lower(name), current_setting(name), "
                                        "context = 'internal', source IN ('default', 'override'), "
                                        "source IN ('client', 'session') "
                                        "FROM pg_settings ORDER BY 1",
                                        START_PATIENCE, err);
    for (int row = 0; row < PQntuples(result); row++) {
        const char *name = PQgetvalue(result, row, 0);
        if (str_equal(name, "debug_assertions"))
            shown->assertions = str_equal(PQgetvalue(result, row, 1), "on");
        if (str_equal(PQgetvalue(result, row, 2), "t"))
            continue;
        pairs_set(&shown->values, name, PQgetvalue(result, row, 1));
        if (str_equal(PQgetvalue(result, row, 3), "f"))
            list_add(&shown->modified, name);
    }
    const bool ok =
        result != NULL && (server_cluster(server) != NULL || check_arrived(result, settings, err));
    PGresult *compiler =
        result == NULL ? NULL
                       : conn_query(conn,
                                    "SELECT regexp_replace(substring(version() FROM 'compiled by "
                                    "(.*), [0-9]+-bit'), ' [(][^)]*[)]', '', 'g')",
                                    START_PATIENCE, err);
    if (PQntuples(compiler) == 1 && !PQgetisnull(compiler, 0, 0))
        str_assign(&shown->compiler, PQgetvalue(compiler, 0, 0));
    PQclear(compiler);
    PQclear(result);
    PQfinish(conn);
    return ok;
}

bool settings_try(Server *server, const Pairs *settings, ShownSettings *shown, Error *err)
{
    *shown = (ShownSettings){0};
    const bool ok =
        server_restore(server, &(ServerData){server_installation(server)->empty, NULL}, err) &&
        server_launch(server, &(ClusterLaunch){.settings = settings}, err) &&
        server_await(server, START_PATIENCE, err) && read_back(server, settings, shown, err);
    server_halt(server);
    if (ok || err->kind == ERROR_INTERRUPTED || err->kind == ERROR_SYSTEM)
        return ok;
    err->kind = ERROR_INPUT;
    Remote *remote = server_installation(server)->remote;
    if (remote != NULL && remote_is_pooled(remote))
        error_hint(err,
                   "A pooler does not pass on the settings of --set and --vary. Connect to the "
                   "server itself, or store them there with ALTER ROLE.");
    else if (remote != NULL)
        error_hint(err, "partbench never reconfigures a running server, so --set and --vary can "
                        "give it only settings that a session may change.");
    else if (settings->count > 0)
        error_hint(err, "Check the names and values given to --set, --vary and --config against "
                        "this version and this machine. --set overrides --config.");
    return false;
}

void shown_settings_free(ShownSettings *shown)
{
    pairs_free(&shown->values);
    list_free(&shown->modified);
    str_assign(&shown->compiler, NULL);
}

bool setting_is_local_detail(const char *name, const char *value)
{
    static const char *const endings[] = {"_file",     "_directory", "_command", "_conninfo",
                                          "_name",     "_names",     "_prefix",  "_ident",
                                          "_filename", "_path",      "_group",   "_permissions"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (str_ends_with(name, endings[i]))
            return true;
    }
    return cluster_owns_setting(name) || str_starts_with(name, "ssl") || strchr(value, '/') != NULL;
}

static bool is_ours(const BuildSettings *build)
{
    return server_cluster(build->server) != NULL;
}

static bool is_from_source(const BuildSettings *build)
{
    return server_installation(build->server)->build->source[0] != '\0';
}

/* The first of our own builds that has the setting, if any two of them have other defaults. */
static const BuildSettings *first_if_disputed(const BuildSettings *builds, size_t count,
                                              const char *name)
{
    const BuildSettings *first = NULL;
    for (const BuildSettings *build = builds; build < builds + count; build++) {
        const char *value = is_ours(build) ? pairs_get(&build->defaults.values, name) : NULL;
        if (value != NULL && first == NULL)
            first = build;
        else if (value != NULL && !str_equal(value, pairs_get(&first->defaults.values, name)))
            return first;
    }
    return NULL;
}

static void choose_base(BuildSettings *builds, size_t count, BuildSettings *build,
                        const Pairs *common)
{
    bool all_from_source = true;
    for (size_t i = 0; i < count; i++)
        all_from_source = all_from_source && is_from_source(&builds[i]);
    const Pairs *defaults = &build->defaults.values;
    for (const Pair *own = defaults->items; own < defaults->items + defaults->count; own++) {
        const BuildSettings *first = setting_is_local_detail(own->name, own->value)
                                         ? NULL
                                         : first_if_disputed(builds, count, own->name);
        const char *chosen = pairs_get(build->chosen, own->name);
        const char *value = pairs_get(common, own->name);
        if (first != NULL && chosen == NULL && all_from_source) {
            pairs_set(&build->kept, own->name, own->value);
            continue;
        }
        const char *theirs = first != NULL ? pairs_get(&first->defaults.values, own->name) : NULL;
        if (value == NULL && theirs != NULL && !str_equal(theirs, own->value) &&
            cluster_accepts(server_cluster(build->server), own->name, theirs))
            value = theirs;
        if (value != NULL)
            pairs_set(&build->base, own->name, value);
        if (first != NULL && chosen == NULL && value != NULL && !str_equal(value, own->value))
            pairs_set(&build->overridden, own->name, own->value);
    }
}

/* Only the room for connections and locks is still sized, as a cell would fail without it. */
static void keep_defaults(BuildSettings *build, const Pairs *common)
{
    static const char *const sized[] = {"shared_buffers", "max_files_per_process"};
    const Pairs *defaults = &build->defaults.values;
    for (const Pair *one = common->items; one < common->items + common->count; one++) {
        if (str_starts_with(one->name, "log_") && pairs_get(defaults, one->name) != NULL)
            pairs_set(&build->base, one->name, one->value);
    }
    for (size_t i = 0; i < COUNT_OF(sized); i++)
        pairs_set(&build->kept, sized[i], pairs_get(defaults, sized[i]));
}

bool settings_make_equal(BuildSettings *builds, size_t count, size_t *culprit, Error *err)
{
    Pairs common = {0};
    char *path = assets_path("scripts/server.conf");
    bool ok = conf_read_settings(path, &common, err);
    free(path);
    bool configured = false;
    *culprit = 0;
    for (size_t i = 0; ok && i < count; i++) {
        ok = settings_try(builds[i].server, &(Pairs){0}, &builds[i].defaults, err);
        configured = configured || builds[i].configured;
        *culprit = i;
    }
    for (size_t i = 0; ok && i < count; i++) {
        if (is_ours(&builds[i]) && configured)
            keep_defaults(&builds[i], &common);
        else if (is_ours(&builds[i]))
            choose_base(builds, count, &builds[i], &common);
    }
    pairs_free(&common);
    return ok;
}

void build_settings_free(BuildSettings *build)
{
    shown_settings_free(&build->defaults);
    pairs_free(&build->usable);
    list_free(&build->refused);
    pairs_free(&build->base);
    pairs_free(&build->overridden);
    pairs_free(&build->kept);
}
