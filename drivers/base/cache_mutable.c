#include "base/cache_mutable.h"

#include <sys/stat.h>

#include "base/cache_files.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "base/progress.h"

struct MutableEntry {
    CacheFiles files;
    CacheStamp stamp;
};

/* This may be the cache's first entry, and the servers' user must be able to reach the others. */
static bool make_folders(const char *path, Error *err)
{
    if (file_is_folder(path))
        return true;
    char *parent = path_folder(path);
    return make_folders(parent, err) && file_make_folders(path, err) &&
           (chmod(path, 0755) == 0 || FAIL_ERRNO(err, "could not open up \"%s\"", path));
}

static bool wait_for_lock(CacheFiles *files, LockMode mode, Error *err)
{
    while (interrupt_check(err)) {
        const LockResult outcome = cache_files_lock(files, mode, err);
        if (outcome != LOCK_BUSY)
            return outcome == LOCK_TAKEN;
        progress_update("waiting for \"%s\"", files->folder);
        clock_sleep(50 * NS_PER_MS);
    }
    return false;
}

MutableEntry *cache_mutable_open(const char *kind, const char *key, const char *description,
                                 MutableUse use, Error *err)
{
    MutableEntry *entry = mem_alloc(1, sizeof *entry);
    entry->files = cache_files_at(kind, key);
    entry->stamp.description = str_copy(description);
    const LockMode mode = use == MUTABLE_ALONE ? LOCK_MODE_EXCLUSIVE : LOCK_MODE_SHARED;
    char *parent = path_folder(entry->files.folder);
    const bool ok = make_folders(parent, err) && wait_for_lock(&entry->files, mode, err) &&
                    make_folders(entry->files.folder, err);
    if (ok)
        return entry;
    cache_files_unlock(&entry->files);
    cache_mutable_close(entry);
    return NULL;
}

const char *cache_mutable_folder(const MutableEntry *entry)
{
    return entry->files.folder;
}

void cache_mutable_close(MutableEntry *entry)
{
    if (entry == NULL)
        return;
    if (entry->files.fd >= 0) {
        Error failure;
        entry->stamp.bytes = tree_summarise(entry->files.folder).bytes;
        if (!cache_stamp_write(&entry->files, &entry->stamp, &failure))
            progress_warn("%s", failure.message);
    }
    cache_files_free(&entry->files);
    cache_stamp_free(&entry->stamp);
}
