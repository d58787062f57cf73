/* What a build's servers come from: its programs and an empty cluster, or a running server. */
#ifndef PARTBENCH_SERVER_INSTALLATION_H
#define PARTBENCH_SERVER_INSTALLATION_H

#include "base/tree.h"
#include "server/programs.h"
#include "server/remote.h"

/* Part of each cached cluster's key. Change it when the same inputs would give other files. */
#define INSTALLATION_CACHE_VERSION "3"

typedef struct {
    Build *build;
    Remote *remote; /* or else all of the rest */
    Programs programs;
    CacheEntry *empty_entry;
    TreeImage *empty; /* what initdb makes */
} Installation;

/*
 * Finds, fetches or compiles the build, or connects to it. A NULL spec is the machine's. With a
 * `baseline`, the build also learns what it changes: see builds/change.h.
 */
MUST_CHECK Installation *installation_open(const char *spec, const SourceOptions *options,
                                           const Build *baseline, Scratch *scratch,
                                           bool without_checksums, Error *err);
/* Free its servers first. */
void installation_close(Installation *installation);
/* Whether both are one running server. */
bool installations_share_a_server(const Installation *a, const Installation *b);

#endif
