/* From a build's SPEC to installed programs: a path, release:N or git:REPO@REF[+PATCH]... */
#ifndef PARTBENCH_BUILDS_BUILD_H
#define PARTBENCH_BUILDS_BUILD_H

#include <stdint.h>

#include "base/list.h"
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
} Build;

/* Checks what can be checked at once, fetching and compiling nothing. NULL is the machine's. */
MUST_CHECK bool build_check_spec(const char *spec, Error *err);
/* Whether build_resolve() would have to fetch or compile. */
bool build_needs_work(const char *spec, const SourceOptions *options);
/* Finds, fetches or compiles a build. What the user can cure is an ERROR_INPUT. */
MUST_CHECK Build *build_resolve(const char *spec, const SourceOptions *options, Error *err);
void build_free(Build *build);
/*
 * The file name in `bindir` of the server in a layout from 1 to `layout_count`. Layout 1 is
 * `postgres`, in the linker's own order. A layout is the same however many are wanted.
 */
Label build_layout_program(const Build *build, int32_t layout);
/* The caller's copy of a spec that means the same from any working directory, and on any day. */
char *build_absolute_spec(const char *spec);

/*
 * The caller's path of a client program such as psql or pgbench: the build's own if it has one,
 * else the machine's newest. `build` may be NULL. Gives NULL when there is none.
 */
char *build_find_client(const Build *build, const char *name);

#endif
