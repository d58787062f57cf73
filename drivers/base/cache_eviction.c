/* The cache as a whole: listing, trimming and clearing it. */
#include "base/cache.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/cache_files.h"

#define DEFAULT_CAP (10 * GIGABYTE)

typedef struct {
    char *kind;
    CacheFiles files;
    CacheStamp stamp;
    bool ready;
    time_t used;
} Item;

/* Least recently used first. */
typedef struct {
    Item *items;
    size_t count;
    int64_t bytes;
} Dataset;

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

static void add_kind(Dataset *stock, const char *root, const char *kind)
{
    Error ignored; /* what we cannot read is not ours */
    List names = {0};
    List keys = {0};
    char *shelf = path_join(root, kind);
    if (file_list(shelf, &names, &ignored))
        add_keys(&names, &keys);
    for (size_t i = 0; i < keys.count; i++) {
        if (i > 0 && str_equal(keys.items[i], keys.items[i - 1]))
            continue;
        Item *item = MEM_PUSH(stock->items, stock->count);
        struct stat status;
        item->kind = str_copy(kind);
        item->files = cache_files_at(kind, keys.items[i]);
        item->ready = cache_stamp_read(&item->files, &item->stamp);
        item->used = stat(item->files.stamp, &status) == 0 ? status.st_mtime : 0;
        stock->bytes += item->stamp.bytes;
    }
    free(shelf);
    list_free(&keys);
    list_free(&names);
}

static int compare_use(const void *a, const void *b)
{
    const Item *first = a;
    const Item *second = b;
    if (first->used != second->used)
        return first->used < second->used ? -1 : 1;
    return strcmp(first->files.folder, second->files.folder);
}

static bool take_stock(Dataset *stock, Error *err)
{
    char *root = cache_root();
    List kinds = {0};
    const bool ok = !file_exists(root) || file_list(root, &kinds, err);
    for (size_t i = 0; i < kinds.count; i++)
        add_kind(stock, root, kinds.items[i]);
    if (stock->count > 1)
        qsort(stock->items, stock->count, sizeof(Item), compare_use);
    list_free(&kinds);
    free(root);
    return ok;
}

static void free_stock(Dataset *stock)
{
    for (size_t i = 0; i < stock->count; i++) {
        free(stock->items[i].kind);
        cache_files_free(&stock->items[i].files);
        cache_stamp_free(&stock->items[i].stamp);
    }
    free(stock->items);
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
static bool evict(Item *item, Dataset *stock, Error *err)
{
    const LockResult outcome = cache_files_lock(&item->files, LOCK_MODE_EXCLUSIVE, err);
    if (outcome != LOCK_TAKEN)
        return outcome == LOCK_BUSY;
    if (!item->ready &&
        cache_stamp_read(&item->files, &item->stamp)) { /* finished since we looked */
        cache_files_unlock(&item->files);
        return true;
    }
    if (item->ready)
        unlink(item->files.log);
    stock->bytes -= item->stamp.bytes;
    return cache_files_remove(&item->files, err);
}

bool cache_trim(Error *err)
{
    Dataset stock = {0};
    int64_t cap = 0;
    bool ok = cache_size_cap(&cap, err) && take_stock(&stock, err);
    for (size_t i = 0; ok && i < stock.count; i++) {
        if (!stock.items[i].ready || stock.bytes > cap)
            ok = evict(&stock.items[i], &stock, err);
    }
    free_stock(&stock);
    return ok;
}

static void describe(const Item *item, Text *output)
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
    Dataset stock = {0};
    int64_t cap = 0;
    int64_t listed = 0;
    const bool ok = cache_size_cap(&cap, err) && take_stock(&stock, err);
    for (size_t i = stock.count; i > 0; i--) {
        if (!stock.items[i - 1].ready)
            continue;
        if (listed++ == 0)
            text_addf(output, "%-8s %9s  %-16s  %s\n", "kind", "size", "last used", "holds");
        describe(&stock.items[i - 1], output);
    }
    char *root = cache_root();
    if (ok)
        text_addf(output, "%s %s, %s of at most %s, in %s\n", number_int(listed).text,
                  entries(listed), number_size(stock.bytes).text, number_size(cap).text, root);
    free(root);
    free_stock(&stock);
    return ok;
}

bool cache_clear(Text *output, Error *err)
{
    Dataset stock = {0};
    int64_t removed = 0;
    int64_t freed = 0;
    int64_t held = 0;
    bool ok = take_stock(&stock, err);
    for (size_t i = 0; ok && i < stock.count; i++) {
        Item *item = &stock.items[i];
        const LockResult outcome = cache_files_lock(&item->files, LOCK_MODE_EXCLUSIVE, err);
        held += outcome == LOCK_BUSY;
        ok = outcome != LOCK_FAILED;
        if (outcome != LOCK_TAKEN)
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
    free_stock(&stock);
    return ok;
}
