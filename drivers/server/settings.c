#include "server/settings.h"

#include <string.h>

#include "base/assets.h"
#include "base/conf.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/privacy.h"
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

/* Asking loads LLVM, which takes longer than starting a server, so ours are not asked. */
static bool has_jit(const Server *server, PGconn *conn)
{
    Error ignored;
    double available = 0;
    if (server_cluster(server) != NULL)
        return file_exists(
                   path_join(server_installation(server)->build->pkglibdir, "llvmjit.dylib")) ||
               file_exists(path_join(server_installation(server)->build->pkglibdir, "llvmjit.so"));
    return conn_number(conn, "SELECT pg_jit_available()::int", START_PATIENCE, &available,
                       &ignored) &&
           available > 0;
}

static bool read_back(const Server *server, const Pairs *settings, ShownSettings *shown, Error *err)
{
    PGconn *conn = conn_open(server_endpoint(server), START_PATIENCE, err);
    PGresult *result = conn == NULL
                           ? NULL
                           : conn_query(conn,
                                        "SELECT lower(name), current_setting(name), "
                                        "context = 'internal', source IN ('default', 'override'), "
                                        "source IN ('client', 'session'), vartype "
                                        "FROM pg_settings ORDER BY 1",
                                        START_PATIENCE, err);
    for (int row = 0; row < PQntuples(result); row++) {
        const char *name = PQgetvalue(result, row, 0);
        if (str_equal(name, "debug_assertions"))
            shown->assertions = str_equal(PQgetvalue(result, row, 1), "on");
        if (str_equal(PQgetvalue(result, row, 2), "t") && !str_equal(name, "data_checksums"))
            continue;
        if (str_equal(PQgetvalue(result, row, 5), "enum"))
            privacy_add_enum(name);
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
    shown->has_jit = result != NULL && has_jit(server, conn);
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

/* A default in which builds differ is part of what is compared, so no size replaces it. */
static void choose_base(const BuildSettings *builds, size_t count, BuildSettings *build,
                        const Pairs *common)
{
    const Pairs *defaults = &build->defaults.values;
    for (const Pair *own = defaults->items; own < defaults->items + defaults->count; own++) {
        bool differs = false;
        for (const BuildSettings *other = builds; other < builds + count; other++) {
            const char *theirs = pairs_get(&other->defaults.values, own->name);
            differs = differs || (is_ours(other) && str_known_to_differ(theirs, own->value));
        }
        const char *value = pairs_get(common, own->name);
        if (differs && !setting_is_local_detail(own->name, own->value) &&
            !str_starts_with(own->name, "log_") && !str_equal(own->name, "data_checksums") &&
            pairs_get(build->chosen, own->name) == NULL)
            pairs_set(&build->kept, own->name, own->value);
        else if (value != NULL)
            pairs_set(&build->base, own->name, value);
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
    return ok;
}
