/* The file system under a path: its free space, and making writes survive a power cut. */
#ifndef PARTBENCH_BASE_DISK_H
#define PARTBENCH_BASE_DISK_H

#include <stdint.h>

#include "base/error.h"

/* What an ordinary user may still write under `path`, which need not exist yet. -1 if unknown. */
int64_t disk_free_bytes(const char *path);
/* Returns once a tree is on disk. `files` is roughly how many it holds. */
MUST_CHECK bool disk_sync_tree(const char *path, int64_t files, Error *err);

#endif
