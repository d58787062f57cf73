/* What is known of a build, and what a source build is asked for. */
#ifndef PARTBENCH_BUILDS_BUILD_TYPES_H
#define PARTBENCH_BUILDS_BUILD_TYPES_H

#include <stdint.h>

#include "base/cache.h"
#include "base/number.h"

#define BUILD_OLDEST_MAJOR 11
#define BUILD_MOST_LAYOUTS 1000

typedef struct {
    const char *configure; /* --configure: more arguments for configure or meson, or NULL */
    const char *cflags;    /* --cflags: replaces the default flags, or NULL */
    int32_t layouts;       /* how many are wanted; 0 or 1 is only the linker's own order */
} SourceOptions;

/* No string is NULL; what is not known is "". */
typedef struct {
    char *bindir; /* absolute; holds postgres and initdb */
    char *pkglibdir;
    char *libdir;
    char *sharedir;
    char *version; /* "12.3", "19devel" */
    int32_t major;
    char *fingerprint; /* changes whenever the server or what initdb reads does */
    /* Equal, and not "", when one build's server can run on what the other's initdb made. */
    char *data_format;
    char *configure;
    char *cflags;
    char *cc;
    char *optimised;           /* "yes", "no" or "" */
    char *source;              /* for git: the commit and the patches' names, without paths */
    char *unbuilt;             /* a sentence on the patches that changed nothing that was built */
    int32_t layout_count;      /* as many as were wanted, or 1 if it cannot be linked again */
    CacheEntry *entry;         /* held while a build in the cache is in use, else NULL */
    CacheEntry *layouts_entry; /* the same, for its layouts */
    CacheEntry *traced_entry;  /* and for the server that counts changed lines */
    struct Change *change;     /* against the run's baseline, or NULL: see change.h */
} Build;

#endif
