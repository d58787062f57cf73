/*
 * What one source build changes against another, line by line, and a server that counts how often
 * those lines run. That server is never timed.
 */
#ifndef PARTBENCH_BUILDS_CHANGE_H
#define PARTBENCH_BUILDS_CHANGE_H

#include "base/list.h"
#include "builds/build_types.h"

/* In the build's `bindir`, if its change has any lines. For ClusterLaunch's `program`. */
#define CHANGE_PROGRAM "postgres-traced"

/* An executable line that was added or changed, or that stands beside a deletion. */
typedef struct {
    const char *file; /* from the top of the tree */
    int32_t number;   /* in the changed file */
    const char *function;
    const char *text;
} ChangedLine;

typedef struct Change {
    ChangedLine *lines; /* those that can be traced, file by file and in order */
    size_t line_count;
    /* Files with changes of which nothing can be known, each with a reason: "a header". */
    Pairs untraced;
    /* For change_read_counts(). */
    struct TracedFile *files;
    size_t file_count;
    List gcov;
    CacheEntry *entry;
} Change;

/*
 * Sets `build->change` if both were built from source, and their trees differ. Call it before the
 * build's folders are used, as it may point the build to others. What keeps lines from being traced
 * is no failure, but a reason in `untraced`.
 */
MUST_CHECK bool change_add(Build *build, const Build *baseline, Error *err);
/* Adds to `counts`, one for each line, what the traced server's processes left in `folder`. */
MUST_CHECK bool change_read_counts(const Change *change, const char *folder, int64_t *counts,
                                   Error *err);

#endif
