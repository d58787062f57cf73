#include "server/settings_usable.h"

#include <string.h>

#include "base/file.h"
#include "base/host.h"
#include "base/interrupt.h"
#include "base/number.h"
#include "server/sizes.h"
#include "base/mem.h"
#include "base/privacy.h"

static bool has_library(const Build *build, const char *name)
{
    static const char *const endings[] = {"", ".so", ".dylib"};
    bool found = false;
    for (size_t i = 0; !found && i < COUNT_OF(endings); i++) {
        char *path = str_format("%s/%s%s", build->pkglibdir, name, endings[i]);
        found = file_exists(path) && !file_is_folder(path);
    }
    return found;
}

/* A path would lead to another installation's library, so each goes by its bare name. */
static void add_libraries(BuildSettings *build, const Pair *setting)
{
    List wanted = {0};
    List found = {0};
    list_add_split(&wanted, setting->value, ", \t\"");
    for (size_t i = 0; i < wanted.count; i++) {
        const char *name = path_name(wanted.items[i]);
        if (has_library(server_installation(build->server)->build, name))
            list_add(&found, name);
        else
            list_add_owned(&build->refused, str_format("%s (%s)", setting->name, name));
    }
    char *value = list_join(&found, ",");
    pairs_set(&build->usable, setting->name, value);
}

static bool session_accepts(const BuildSettings *build, const Pair *setting)
{
    Error ignored;
    Pairs alone = {0};
    pairs_set(&alone, setting->name, setting->value);
    ShownSettings shown;
    return settings_try(build->server, &alone, &shown, &ignored);
}

/* NULL unless it asks for shared memory that only a larger machine has. */
static const char *lowered_value(const Pair *setting)
{
    static const struct {
        const char *name;
        int64_t unit;
        int64_t divisor; /* of the machine's memory, for what it may take */
    } sizes[] = {{"shared_buffers", BLOCK_BYTES, 2},
                 {"wal_buffers", BLOCK_BYTES, 16},
                 {"min_dynamic_shared_memory", MEGABYTE, 16}};
    if (str_equal(setting->name, "huge_pages") &&
        !str_is_among(setting->value, "try off false no 0"))
        return "try";
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const int64_t most = host_memory() / sizes[i].divisor;
        if (str_equal(setting->name, sizes[i].name) &&
            sizes_of_setting(setting->value, sizes[i].unit) > most)
            return str_format("%sMB", number_int(most / 2 / MEGABYTE).text);
    }
    return NULL;
}

bool settings_find_usable(BuildSettings *build, Error *err)
{
    const Cluster *cluster = server_cluster(build->server);
    const List *optional = cluster != NULL ? build->from_files : build->optional;
    const Pairs *chosen = build->chosen;
    for (const Pair *one = chosen->items; one < chosen->items + chosen->count; one++) {
        const char *own = pairs_get(&build->defaults.values, one->name);
        const bool insisted = !list_has(optional, one->name);
        const char *lowered = !insisted && cluster != NULL ? lowered_value(one) : NULL;
        if (lowered != NULL) {
            pairs_set(&build->usable, one->name, lowered);
            pairs_set(&build->lowered, one->name, lowered);
        } else if (!insisted && cluster != NULL && str_ends_with(one->name, "_preload_libraries"))
            add_libraries(build, one);
        else if (insisted || (cluster != NULL ? cluster_accepts(cluster, one->name, one->value)
                                              : session_accepts(build, one)))
            pairs_set(&build->usable, one->name, one->value);
        else if (own == NULL || !str_equal(own, one->value))
            list_add(&build->refused, one->name);
    }
    return interrupt_check(err);
}

char *settings_describe_refused(const BuildSettings *build, const char *name)
{
    if (build->refused.count == 0)
        return NULL;
    const bool running = server_cluster(build->server) == NULL;
    Text text = {0};
    text_addf(&text, "build \"%s\" %s: ", name,
              running ? "is a running server, and keeps its own value where a session can set none"
                      : "does not know these settings of --config or refuses their values, and "
                        "goes without");
    for (size_t i = 0; i < build->refused.count; i++) {
        const char *setting = build->refused.items[i];
        const char *own = running ? pairs_get(&build->defaults.values, setting) : NULL;
        text_addf(&text, "%s%s", i > 0 ? ", " : "", setting);
        if (own != NULL && privacy_setting_is_harmless(setting, own))
            text_addf(&text, " = %s", own);
    }
    return text_take(&text);
}
