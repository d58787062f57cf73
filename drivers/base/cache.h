/*
 * The cache of builds and tables. An entry is a folder that is whole or absent: it counts only
 * once it is published, and is thrown away if it has changed since. Processes and threads may
 * share the cache, as each entry has a lock.
 */
#ifndef PARTBENCH_BASE_CACHE_H
#define PARTBENCH_BASE_CACHE_H

#include <stdint.h>

#include "base/list.h"
#include "base/text.h"
#include "base/cache_root.h"

typedef struct CacheEntry CacheEntry;

/*
 * Holds the entry KIND/KEY until it is released, so that nothing evicts or clears it. If it is not
 * ready, the caller alone holds it, and its folder is empty: fill it and publish it. Waits, until
 * interrupted, while someone else fills it.
 */
MUST_CHECK CacheEntry *cache_acquire(const char *kind, const char *key, Error *err);
bool cache_is_ready(const CacheEntry *entry);
/* The same path before and after publishing. */
const char *cache_folder(const CacheEntry *entry);
/* A place for the log of filling the entry. It starts absent, and outlives a failed entry. */
const char *cache_log(const CacheEntry *entry);
/* Puts the folder on disk for good and marks it ready. `facts` may be NULL. */
MUST_CHECK bool cache_publish(CacheEntry *entry, const char *description, const Pairs *facts,
                              Error *err);
/* What a ready entry was published with. */
const Pairs *cache_facts(const CacheEntry *entry);
/* Takes NULL. An entry that was not published is removed. */
void cache_release(CacheEntry *entry);
/* A cheap look, without a lock or a check, for estimates. */
bool cache_seems_ready(const char *kind, const char *key);

/* The size cap: $PARTBENCH_CACHE_SIZE, else 10 GB. A malformed one is an ERROR_INPUT. */
MUST_CHECK bool cache_size_cap(int64_t *bytes, Error *err);
/* Evicts the least recently used entries that nobody holds, down to $PARTBENCH_CACHE_SIZE. */
MUST_CHECK bool cache_trim(Error *err);
/* Both add lines for the user to `output`. Clearing leaves held entries, and what is not ours. */
MUST_CHECK bool cache_list(Text *output, Error *err);
MUST_CHECK bool cache_clear(Text *output, Error *err);

#endif
