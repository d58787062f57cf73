/* The cache as a whole: listing, trimming and clearing it. */
#include "base/cache.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/cache_files.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"

#define DEFAULT_CAP (10 * GIGABYTE)

typedef struct {
    char *kind;
    CacheFiles files;
    CacheStamp stamp;
    bool ready;
    time_t used;
} InventoryItem;

/* Every entry on disk, least recently used first. */
typedef struct {
    InventoryItem *items;
    size_t count;
    int64_t bytes;
} Inventory;

static void add_keys(const List *names, List *keys)
{
    static const char *const suffixes[] = {CACHE_LOCK_SUFFIX, CACHE_STAMP_SUFFIX, CACHE_LOG_SUFFIX};
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        for (size_t s = 0; name[0] != '.' && s < COUNT_OF(suffixes); s++) {
            if (str_ends_with(name, suffixes[s]))
                list_add_owned(keys, str_copy_bytes(name, strlen(name) - strlen(suffixes[s])));
        }
    }
    list_sort(keys);
}

static void add_kind(Inventory *inventory, const char *root, const char *kind)
{
    Error ignored; /* what we cannot read is not ours */
    List names = {0};
    List keys = {0};
    char *kind_folder = path_join(root, kind);
    if (file_list(kind_folder, &names, &ignored))
        add_keys(&names, &keys);
    for (size_t i = 0; i < keys.count; i++) {
        if (i > 0 && str_equal(keys.items[i], keys.items[i - 1]))
            continue;
        InventoryItem *item = MEM_PUSH(inventory->items, inventory->count);
        struct stat status;
        item->kind = str_copy(kind);
        item->files = cache_files_at(kind, keys.items[i]);
        item->ready = cache_stamp_read(&item->files, &item->stamp);
        item->used = stat(item->files.stamp, &status) == 0 ? status.st_mtime : 0;
        inventory->bytes += item->stamp.bytes;
    }
}

static int compare_use(const void *a, const void *b)
{
    const InventoryItem *first = a;
    const InventoryItem *second = b;
    if (first->used != second->used)
        return first->used < second->used ? -1 : 1;
    return strcmp(first->files.folder, second->files.folder);
}

static bool inventory_read(Inventory *inventory, Error *err)
{
    char *root = cache_root();
    List kinds = {0};
    const bool ok = !file_exists(root) || file_list(root, &kinds, err);
    for (size_t i = 0; i < kinds.count; i++)
        add_kind(inventory, root, kinds.items[i]);
    if (inventory->count > 1)
        qsort(inventory->items, inventory->count, sizeof(InventoryItem), compare_use);
    return ok;
}

static void inventory_free(Inventory *inventory)
{
    for (size_t i = 0; i < inventory->count; i++) {
        cache_files_free(&inventory->items[i].files);
        cache_stamp_free(&inventory->items[i].stamp);
    }
}

bool cache_size_cap(int64_t *bytes, Error *err)
{
    const char *chosen = getenv("PARTBENCH_CACHE_SIZE");
    *bytes = DEFAULT_CAP;
    return chosen == NULL || chosen[0] == '\0' ||
           (number_parse_size(chosen, bytes) && *bytes >= 0) ||
           FAIL_HINT(err, ERROR_INPUT, "Give a size such as 500MB or 20GB.",
                     "PARTBENCH_CACHE_SIZE=%s is not a size", chosen);
}

/* An unfinished entry that nobody holds is what a killed run left. Its log stays. */
static bool evict(InventoryItem *item, Inventory *inventory, Error *err)
{
    const LockResult result = cache_files_lock(&item->files, LOCK_MODE_EXCLUSIVE, err);
    if (result != LOCK_TAKEN)
        return result == LOCK_BUSY;
    if (!item->ready &&
        cache_stamp_read(&item->files, &item->stamp)) { /* finished since we looked */
        cache_files_unlock(&item->files);
        return true;
    }
    if (item->ready)
        unlink(item->files.log);
    inventory->bytes -= item->stamp.bytes;
    return cache_files_remove(&item->files, err);
}

bool cache_trim(Error *err)
{
    Inventory inventory = {0};
    int64_t cap = 0;
    bool ok = cache_size_cap(&cap, err) && inventory_read(&inventory, err);
    for (size_t i = 0; ok && i < inventory.count; i++) {
        if (!inventory.items[i].ready || inventory.bytes > cap)
            ok = evict(&inventory.items[i], &inventory, err);
    }
    inventory_free(&inventory);
    return ok;
}

static void describe(const InventoryItem *item, Text *output)
{
    char when[32] = "";
    struct tm local;
    if (localtime_r(&item->used, &local) != NULL)
        strftime(when, sizeof when, "%Y-%m-%d %H:%M", &local);
    text_addf(output, "%-8s %9s  %-16s  %s\n", item->kind, number_size(item->stamp.bytes).text,
              when, item->stamp.description);
}

static const char *entries(int64_t count)
{
    return count == 1 ? "entry" : "entries";
}

bool cache_list(Text *output, Error *err)
{
    Inventory inventory = {0};
    int64_t cap = 0;
    int64_t listed = 0;
    const bool ok = cache_size_cap(&cap, err) && inventory_read(&inventory, err);
    for (size_t i = inventory.count; i > 0; i--) {
        if (!inventory.items[i - 1].ready)
            continue;
        if (listed++ == 0)
            text_addf(output, "%-8s %9s  %-16s  %s\n", "kind", "size", "last used", "holds");
        describe(&inventory.items[i - 1], output);
    }
    char *root = cache_root();
    if (ok)
        text_addf(output, "%s %s, %s of at most %s, in %s\n", number_int(listed).text,
                  entries(listed), number_size(inventory.bytes).text, number_size(cap).text, root);
    inventory_free(&inventory);
    return ok;
}

bool cache_clear(Text *output, Error *err)
{
    Inventory inventory = {0};
    int64_t removed = 0;
    int64_t freed = 0;
    int64_t held = 0;
    bool ok = inventory_read(&inventory, err);
    for (size_t i = 0; ok && i < inventory.count; i++) {
        InventoryItem *item = &inventory.items[i];
        const LockResult result = cache_files_lock(&item->files, LOCK_MODE_EXCLUSIVE, err);
        held += result == LOCK_BUSY;
        ok = result != LOCK_FAILED;
        if (result != LOCK_TAKEN)
            continue;
        unlink(item->files.log);
        ok = cache_files_remove(&item->files, err);
        removed += ok && item->ready;
        freed += ok ? item->stamp.bytes : 0;
    }
    text_addf(output, "removed %s %s, %s\n", number_int(removed).text, entries(removed),
              number_size(freed).text);
    if (held > 0)
        text_addf(output, "left %s %s in use\n", number_int(held).text, entries(held));
    inventory_free(&inventory);
    return ok;
}
