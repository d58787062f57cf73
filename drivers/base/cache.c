#include "base/cache.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cache_files.h"
#include "base/clock.h"
#include "base/disk.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/progress.h"

/* How long others may go on reading an entry that is no longer ready, before we give up. */
#define STALE_PATIENCE (10 * NS_PER_S)

struct CacheEntry {
    CacheFiles files;
    CacheStamp stamp;
    bool ready;
};

/* The servers may run as another user, so the umask must not close what we create. */
static bool make_readable_folders(const char *path, Error *err)
{
    if (file_is_folder(path))
        return true;
    char *parent = path_folder(path);
    bool ok = str_equal(parent, path) || make_readable_folders(parent, err);
    if (ok && mkdir(path, 0755) == 0) {
        ok = chmod(path, 0755) == 0 || FAIL_ERRNO(err, "could not open up \"%s\"", path);
    } else if (ok) {
        error_set_errno(err, "could not create the cache folder \"%s\"", path);
        error_hint(err, "Set PARTBENCH_CACHE to a local folder that you can write to.");
        ok = file_is_folder(path); /* someone else may have just made it */
    }
    return ok;
}

/* Needs the lock, in either mode. */
static bool check_ready(CacheEntry *entry)
{
    const CacheFiles *files = &entry->files;
    entry->ready = cache_stamp_read(files, &entry->stamp) && file_is_folder(files->folder) &&
                   tree_summarise(files->folder).digest == entry->stamp.digest;
    if (entry->ready) {
        utimensat(AT_FDCWD, files->stamp, NULL, 0);
        return true;
    }
    if (unlink(files->stamp) == 0)
        progress_note("the cache entry \"%s\" has changed, so it is made again", files->folder);
    cache_stamp_free(&entry->stamp);
    return false;
}

typedef enum { TRY_HELD, TRY_BEING_FILLED, TRY_STILL_READ, TRY_FAILED } Attempt;

static Attempt try_to_hold(CacheEntry *entry, Error *err)
{
    CacheFiles *files = &entry->files;
    LockResult result = cache_files_lock(files, LOCK_MODE_SHARED, err);
    if (result != LOCK_TAKEN)
        return result == LOCK_BUSY ? TRY_BEING_FILLED : TRY_FAILED;
    if (check_ready(entry))
        return TRY_HELD;
    result = cache_files_lock(files, LOCK_MODE_EXCLUSIVE, err);
    if (result != LOCK_TAKEN)
        return result == LOCK_BUSY ? TRY_STILL_READ : TRY_FAILED;
    if (file_exists(files->stamp)) { /* published while our lock changed its mode */
        cache_files_unlock(files);
        return TRY_BEING_FILLED;
    }
    unlink(files->log);
    return cache_files_empty(files, err) && make_readable_folders(files->folder, err) ? TRY_HELD
                                                                                      : TRY_FAILED;
}

static bool hold(CacheEntry *entry, Error *err)
{
    const int64_t began = clock_now();
    int64_t stale_since = began;
    while (interrupt_check(err)) {
        const Attempt attempt = try_to_hold(entry, err);
        if (attempt == TRY_HELD || attempt == TRY_FAILED)
            return attempt == TRY_HELD;
        const int64_t now = clock_now();
        if (attempt == TRY_BEING_FILLED)
            stale_since = now;
        if (now - stale_since > STALE_PATIENCE)
            return FAIL_HINT(err, ERROR_SYSTEM, "Run again once the run that uses it has ended.",
                             "the cache entry \"%s\" changed while in use", entry->files.folder);
        if (now - began > NS_PER_S)
            progress_update("waiting for \"%s\" to be made", entry->files.folder);
        /* Uneven, so that two who want the same entry do not keep meeting. */
        clock_sleep(10 * NS_PER_MS + now % (20 * NS_PER_MS));
    }
    return false;
}

static bool is_plain_name(const char *name)
{
    return name[0] != '\0' && name[0] != '.' && strchr(name, '/') == NULL;
}

CacheEntry *cache_acquire(const char *kind, const char *key, Error *err)
{
    if (!is_plain_name(kind) || !is_plain_name(key)) {
        error_set(err, ERROR_INPUT, "\"%s/%s\" cannot name a cache entry", kind, key);
        return NULL;
    }
    CacheEntry *entry = mem_alloc(1, sizeof *entry);
    entry->files = cache_files_at(kind, key);
    char *kind_folder = path_folder(entry->files.folder);
    const bool ok = make_readable_folders(kind_folder, err) && hold(entry, err);
    if (ok)
        return entry;
    cache_release(entry);
    return NULL;
}

bool cache_is_ready(const CacheEntry *entry)
{
    return entry->ready;
}

const char *cache_folder(const CacheEntry *entry)
{
    return entry->files.folder;
}

const char *cache_log(const CacheEntry *entry)
{
    return entry->files.log;
}

bool cache_publish(CacheEntry *entry, const char *description, const Pairs *facts, Error *err)
{
    CacheFiles *files = &entry->files;
    const TreeSummary summary = tree_summarise(files->folder);
    entry->stamp.bytes = summary.bytes;
    entry->stamp.digest = summary.digest;
    str_assign(&entry->stamp.description, description);
    if (facts != NULL)
        pairs_set_all(&entry->stamp.facts, facts);
    /* The stamp file needs no flush: a lost or torn one only costs the work again. */
    if (!disk_sync_tree(files->folder, summary.files, err) ||
        !cache_stamp_write(files, &entry->stamp, err))
        return false;
    entry->ready = true;
    const LockResult result = cache_files_lock(files, LOCK_MODE_SHARED, err);
    if (result != LOCK_BUSY)
        return result == LOCK_TAKEN;
    /* Some systems let go of a lock to change its mode, and someone came in between. */
    return hold(entry, err) &&
           (entry->ready ||
            FAIL(err, ERROR_SYSTEM, "\"%s\" was cleared as it was made", files->folder));
}

const Pairs *cache_facts(const CacheEntry *entry)
{
    return &entry->stamp.facts;
}

void cache_release(CacheEntry *entry)
{
    if (entry == NULL)
        return;
    Error failure;
    if (!entry->ready && entry->files.fd >= 0 && !cache_files_remove(&entry->files, &failure))
        progress_warn("%s", failure.message);
    cache_files_free(&entry->files);
    cache_stamp_free(&entry->stamp);
}

bool cache_seems_ready(const char *kind, const char *key)
{
    CacheFiles files = cache_files_at(kind, key);
    const bool ready = file_exists(files.stamp) && file_is_folder(files.folder);
    cache_files_free(&files);
    return ready;
}
