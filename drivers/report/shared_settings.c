#include "report/shared_settings.h"

#include <string.h>
#include <strings.h>

#include "base/mem.h"
#include "report/as_run.h"

#define MOST_UNCHOSEN 10

/* NULL unless every build has one value. The manifest leaves out what is at its default. */
static const char *shared_value(const Analysis *analysis, const Facts *manifest, const char *name,
                                const char *usual)
{
    const char *shared = NULL;
    for (size_t i = 0; i < analysis->builds->count; i++) {
        const char *own = facts_get(manifest, KIND_SETTING, analysis->builds->items[i], name);
        own = own != NULL ? own : usual;
        if (own == NULL || (shared != NULL && !str_equal(shared, own)))
            return NULL;
        shared = own;
    }
    const bool varied = analysis->point_count > 0 && axis_find(analysis->cells, name) != AXIS_NONE;
    return varied && (shared == NULL || !as_run_varies(shared)) ? NULL : shared;
}

static bool was_typed(const Facts *manifest, const char *name)
{
    bool typed = false;
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++) {
        const char *equals = strchr(fact->value, '=');
        const size_t length = strlen(name);
        typed = typed || (str_equal(fact->kind, KIND_ARGUMENT) && equals != NULL &&
                          (size_t)(equals - fact->value) >= length &&
                          strncasecmp(equals - length, name, length) == 0);
    }
    return typed;
}

/* What initdb chose, what is only logged, and room that partbench makes. */
static bool is_routine(const char *name)
{
    static const char *const prefixes[] = {"log_",
                                           "lc_",
                                           "timezone",
                                           "datestyle",
                                           "default_text_search",
                                           "dynamic_shared_memory",
                                           "max_connections",
                                           "max_files_per_process",
                                           "max_prepared_transactions",
                                           "max_stack_depth",
                                           "min_wal_size",
                                           "wal_buffers",
                                           "client_encoding",
                                           "restart_after_crash",
                                           "huge_pages",
                                           "autovacuum_worker_slots",
                                           "application_name"};
    bool routine = false;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        routine = routine || strncasecmp(name, prefixes[i], strlen(prefixes[i])) == 0;
    return routine;
}

/* The sentence on overridden defaults gives its value. */
static bool was_overridden(const Analysis *analysis, const char *name)
{
    bool overridden = false;
    for (size_t i = 0; i < analysis->builds->count; i++)
        overridden = overridden || facts_get(analysis->manifest, KIND_DEFAULT,
                                             analysis->builds->items[i], name) != NULL;
    return overridden;
}

char *shared_settings_describe(const Analysis *analysis, const Facts *manifest)
{
    static const char *const durability[] = {"fsync", "synchronous_commit", "full_page_writes"};
    Pairs shown = {0};
    for (size_t i = 0; i < COUNT_OF(durability); i++) {
        const char *value = shared_value(analysis, manifest, durability[i], "on");
        if (value != NULL)
            pairs_set(&shown, durability[i], value);
    }
    size_t unchosen = 0;
    for (size_t i = 0; i < 2 * manifest->count; i++) {
        const Fact *fact = &manifest->items[i < manifest->count ? i : i - manifest->count];
        if (!str_equal(fact->kind, KIND_SETTING) ||
            !str_equal(fact->item, analysis->builds->items[0]) ||
            pairs_get(&shown, fact->name) != NULL ||
            shared_value(analysis, manifest, fact->name, NULL) == NULL)
            continue;
        if (i < manifest->count
                ? was_typed(manifest, fact->name) || as_run_varies(fact->value)
                : !is_routine(fact->name) && !was_overridden(analysis, fact->name) &&
                      unchosen++ < MOST_UNCHOSEN)
            pairs_set(&shown, fact->name, fact->value);
    }
    Text out = {0};
    for (size_t i = 0; i < shown.count; i++)
        text_addf(&out, "%s%s%c%s", i > 0 ? ", " : "Settings: ", shown.items[i].name,
                  as_run_varies(shown.items[i].value) ? ' ' : '=', shown.items[i].value);
    if (unchosen > MOST_UNCHOSEN)
        text_addf(&out, ", and %zu more in manifest.csv", unchosen - MOST_UNCHOSEN);
    text_add(&out, shown.count > 0 ? "." : "");
    return text_take(&out);
}
