/*
 * The files of one cache entry, for cache*.c alone. Beside the folder KIND/KEY lie its lock, its
 * ready mark and its log. Readers share the lock; whoever fills or removes the entry has it alone.
 */
#ifndef PARTBENCH_BASE_CACHE_SLOT_H
#define PARTBENCH_BASE_CACHE_SLOT_H

#include "base/tree.h"

/* Long, because they are all that tells our files from others in a folder that the user chose. */
#define SLOT_LOCK_SUFFIX ".partbench-lock"
#define SLOT_MARK_SUFFIX ".partbench-ready"
#define SLOT_LOG_SUFFIX ".partbench-log"

typedef struct {
    char *folder;
    char *lock;
    char *mark; /* its time of change is the entry's last use */
    char *log;
    int fd; /* of the lock while we have it, else -1 */
} Slot;

typedef enum { SLOT_SHARED, SLOT_ALONE } SlotMode;
typedef enum { SLOT_LOCKED, SLOT_BUSY, SLOT_FAILED } SlotOutcome;

Slot slot_at(const char *kind, const char *key);
/* Never waits. Also changes the mode of a lock that we have; failing that, the lock is lost. */
MUST_CHECK SlotOutcome slot_lock(Slot *slot, SlotMode mode, Error *err);
void slot_unlock(Slot *slot);
/* Removes the mark, then the folder. Needs SLOT_ALONE. */
MUST_CHECK bool slot_empty(const Slot *slot, Error *err);
/* Also removes the lock's file, and unlocks. */
MUST_CHECK bool slot_remove(Slot *slot, Error *err);
void slot_free(Slot *slot);

typedef struct {
    char *description;
    Pairs facts;
    int64_t bytes;
    uint64_t digest;
} Mark;

MUST_CHECK bool mark_write(const Slot *slot, const Mark *mark, Error *err);
/* False when there is none, or not all of one. Free the mark either way. */
MUST_CHECK bool mark_read(const Slot *slot, Mark *mark);
void mark_free(Mark *mark);

#endif
