/* The file system under a path: its free space, and making writes survive a power cut. */
#ifndef PARTBENCH_BASE_DISK_H
#define PARTBENCH_BASE_DISK_H

#include <stdint.h>

#include "base/error.h"

/* What an ordinary user may still write under `path`, which need not exist yet. -1 if unknown. */
int64_t disk_free_bytes(const char *path);
/* Returns once a tree is on disk. `files` is roughly how many it holds. */
MUST_CHECK bool disk_sync_tree(const char *path, int64_t files, Error *err);
/* The same, and then has the kernel forget its files' contents, so that reading them takes the
 * disk. */
MUST_CHECK bool disk_evict_tree(const char *path, Error *err);
/* Whether it is on a file system that has no disk, such as tmpfs. */
bool disk_is_memory(const char *path);

#endif
