/*
 * The files of one cache entry, for cache*.c alone. Beside the folder KIND/KEY lie a lock file, a
 * log, and a stamp file that says the entry is ready. Readers share the lock; whoever fills or
 * removes the entry has it alone.
 */
#ifndef PARTBENCH_BASE_CACHE_FILES_H
#define PARTBENCH_BASE_CACHE_FILES_H

#include "base/tree.h"

/* Long, because they are all that tells our files from others in a folder that the user chose. */
#define CACHE_LOCK_SUFFIX ".partbench-lock"
#define CACHE_STAMP_SUFFIX ".partbench-ready"
#define CACHE_LOG_SUFFIX ".partbench-log"

typedef struct {
    char *folder;
    char *lock;
    char *stamp; /* touched at each use of the entry */
    char *log;
    int fd; /* of the lock while we have it, else -1 */
} CacheFiles;

typedef enum { LOCK_MODE_SHARED, LOCK_MODE_EXCLUSIVE } LockMode;
typedef enum { LOCK_TAKEN, LOCK_BUSY, LOCK_FAILED } LockResult;

CacheFiles cache_files_at(const char *kind, const char *key);
/* Never waits. Also changes the mode of a lock that we have; failing that, the lock is lost. */
MUST_CHECK LockResult cache_files_lock(CacheFiles *files, LockMode mode, Error *err);
void cache_files_unlock(CacheFiles *files);
/* Removes the stamp, then the folder. Needs LOCK_MODE_EXCLUSIVE. */
MUST_CHECK bool cache_files_empty(const CacheFiles *files, Error *err);
/* Also removes the lock's file, and unlocks. */
MUST_CHECK bool cache_files_remove(CacheFiles *files, Error *err);
void cache_files_free(CacheFiles *files);

/* What the stamp file holds. */
typedef struct {
    char *description;
    Pairs facts;
    int64_t bytes;
    uint64_t digest;
} CacheStamp;

MUST_CHECK bool cache_stamp_write(const CacheFiles *files, const CacheStamp *stamp, Error *err);
/* False when the stamp file is absent or incomplete. Free `stamp` either way. */
MUST_CHECK bool cache_stamp_read(const CacheFiles *files, CacheStamp *stamp);
void cache_stamp_free(CacheStamp *stamp);

#endif
