/*
 * Cache entries that a tool changes in place and keeps consistent itself, such as a git mirror.
 * They are listed, counted, evicted and cleared like the others.
 */
#ifndef PARTBENCH_BASE_CACHE_MUTABLE_H
#define PARTBENCH_BASE_CACHE_MUTABLE_H

#include "base/error.h"

typedef struct MutableEntry MutableEntry;

typedef enum { MUTABLE_SHARED, MUTABLE_ALONE } MutableUse;

/* Holds the folder KIND/KEY, which is empty at first. Waits for others, until interrupted. */
MUST_CHECK MutableEntry *cache_mutable_open(const char *kind, const char *key,
                                            const char *description, MutableUse use, Error *err);
const char *cache_mutable_folder(const MutableEntry *entry);
/* Records its size and lets go. Takes NULL. */
void cache_mutable_close(MutableEntry *entry);

#endif
