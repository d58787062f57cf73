#include "server/settings.h"

#include <string.h>

#include "base/assets.h"
#include "base/conf.h"
#include "base/mem.h"
#include "base/number.h"
#include "server/conn.h"

#define START_PATIENCE (60 * NS_PER_S)

static bool read_back(const Server *server, ShownSettings *shown, Error *err)
{
    PGconn *conn = conn_open(server_endpoint(server), START_PATIENCE, err);
    PGresult *result = conn == NULL
                           ? NULL
                           : conn_query(conn,
                                        "SELECT lower(name), current_setting(name), "
                                        "context = 'internal', source IN ('default', 'override') "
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
    PQclear(result);
    PQfinish(conn);
    return result != NULL;
}

bool settings_try(Server *server, const Pairs *settings, ShownSettings *shown, Error *err)
{
    *shown = (ShownSettings){0};
    const bool ok =
        server_restore(server, &(ServerData){server_installation(server)->empty, NULL}, err) &&
        server_launch(server, &(ClusterLaunch){.settings = settings}, err) &&
        server_await(server, START_PATIENCE, err) && read_back(server, shown, err);
    server_halt(server);
    if (ok || err->kind == ERROR_INTERRUPTED || err->kind == ERROR_SYSTEM)
        return ok;
    err->kind = ERROR_INPUT;
    if (server_cluster(server) == NULL)
        error_hint(err, "partbench never reconfigures a running server, so --set and --vary can "
                        "give it only settings that a session may change.");
    else if (settings->count > 0)
        error_hint(err,
                   "Check the names and values given to --set and --vary against this version.");
    return false;
}

void shown_settings_free(ShownSettings *shown)
{
    pairs_free(&shown->values);
    list_free(&shown->modified);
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

bool settings_make_equal(BuildSettings *builds, size_t count, size_t *culprit, Error *err)
{
    Pairs common = {0};
    char *path = assets_path("scripts/server.conf");
    bool ok = conf_read_settings(path, &common, err);
    free(path);
    *culprit = 0;
    for (size_t i = 0; ok && i < count; i++) {
        ok = settings_try(builds[i].server, &(Pairs){0}, &builds[i].defaults, err);
        *culprit = i;
    }
    for (size_t i = 0; ok && i < count; i++) {
        if (is_ours(&builds[i]))
            choose_base(builds, count, &builds[i], &common);
    }
    pairs_free(&common);
    return ok;
}

void build_settings_free(BuildSettings *build)
{
    shown_settings_free(&build->defaults);
    pairs_free(&build->base);
    pairs_free(&build->overridden);
    pairs_free(&build->kept);
}
