#include "builds/layouts.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/cpus.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/tree.h"
#include "builds/build_install.h"
#include "builds/relink.h"

#define KIND "layouts"

static Label program_of(int32_t layout)
{
    Label name = {"postgres"};
    if (layout > 1)
        snprintf(name.text, sizeof name.text, "postgres-%d", layout);
    return name;
}

Label build_layout_program(const Build *build, int32_t layout)
{
    return program_of(layout <= build->layout_count ? layout : 1);
}

static Label entry_key(const char *key, int32_t count)
{
    Label label;
    snprintf(label.text, sizeof label.text, "%.16s-%d", key, count);
    return label;
}

/* The count of the first entry that is there, going from `from` by `step`, or 0. */
static int32_t find_count(const char *key, int32_t from, int32_t step)
{
    for (int32_t count = from; count > 1 && count <= BUILD_MOST_LAYOUTS; count += step) {
        if (cache_seems_ready(KIND, entry_key(key, count).text))
            return count;
    }
    return 0;
}

bool layouts_need_work(const char *build_folder, const char *key, int32_t wanted)
{
    char *kept = path_join(build_folder, LAYOUTS_KEPT_FOLDER);
    return wanted > 1 && file_is_folder(kept) && find_count(key, wanted, 1) == 0;
}

typedef struct {
    const char *kept;
    const char *prefix;
    int32_t first;
    atomic_bool failed;
    Error *err; /* for whoever fails first */
} Links;

static void link_one(void *context, size_t index)
{
    Links *links = context;
    Error failure;
    const int32_t layout = links->first + (int32_t)index;
    char *program = str_format("%s/bin/%s", links->prefix, program_of(layout).text);
    if (!links->failed && !relink(links->kept, (uint64_t)layout, program, &failure) &&
        !atomic_exchange(&links->failed, true)) {
        error_context(&failure, "could not link layout %d", layout);
        *links->err = failure;
    }
}

/* Starts from the entry with the most layouts so far, or else from the build's own. */
static bool fill(const CacheEntry *entry, const Build *build, const char *key, int32_t count,
                 const char *kept, Error *err)
{
    int32_t linked = find_count(key, count - 1, -1);
    CacheEntry *fewer = linked > 0 ? cache_acquire(KIND, entry_key(key, linked).text, err) : NULL;
    if (fewer == NULL || !cache_is_ready(fewer))
        linked = 1;
    char *source = path_join(cache_folder(linked > 1 ? fewer : build->entry), INSTALL_FOLDER);
    char *prefix = path_join(cache_folder(entry), INSTALL_FOLDER);
    Links links = {.kept = kept, .prefix = prefix, .first = linked + 1, .err = err};
    const bool shared = tree_share(source, prefix, err);
    cache_release(fewer);
    if (shared) {
        progress_step("linking %s in layouts %d to %d", build->source, linked + 1, count);
        parallel_run((size_t)(count - linked), cpus_usable(), link_one, &links);
    }
    return shared && !links.failed;
}

static bool use_entry(Build *build, const char *key, int32_t count, const char *kept, Error *err)
{
    CacheEntry *entry = cache_acquire(KIND, entry_key(key, count).text, err);
    build->layouts_entry = entry;
    return entry != NULL && (cache_is_ready(entry) || fill(entry, build, key, count, kept, err)) &&
           install_move_to(build, entry, str_format("%s, in %d layouts", build->source, count),
                           err);
}

bool layouts_add(Build *build, const char *key, int32_t wanted, Error *err)
{
    char *kept = path_join(cache_folder(build->entry), LAYOUTS_KEPT_FOLDER);
    bool ok = true;
    if (wanted > 1 && file_is_folder(kept)) {
        const int32_t enough = find_count(key, wanted, 1);
        ok = use_entry(build, key, enough > 0 ? enough : wanted, kept, err);
        build->layout_count = ok ? wanted : 1;
    }
    return ok;
}
