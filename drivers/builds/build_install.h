/* PostgreSQL as it lies installed: where it is, and what it is. */
#ifndef PARTBENCH_BUILDS_BUILD_INSTALL_H
#define PARTBENCH_BUILDS_BUILD_INSTALL_H

#include "builds/build_types.h"

/* The bindir, from a prefix, its bin or its pg_config. */
MUST_CHECK char *install_bindir(const char *path, Error *err);
/* The path of the folder that a program is really in, behind any links. */
char *install_real_folder(const char *bindir, const char *program);
/* The "12.3" or "19devel", from a program's --version. */
MUST_CHECK char *install_version(const char *bindir, const char *program, Error *err);
int32_t install_major(const char *version);
/* Refuses a server that does not run or is too old. */
MUST_CHECK bool install_check(const char *bindir, Error *err);
/*
 * The path of a client program such as psql or pgbench: the build's own if it has one,
 * else the machine's newest. `build` may be NULL. Gives NULL when there is none.
 */
char *build_find_client(const Build *build, const char *name);
/* Adds the folders where packages put PostgreSQL's programs, newest first. */
void install_add_packaged(List *bindirs);
/* Adds each bindir that has a server: those that PATH leads to, then the packaged ones. */
void install_add_servers(List *bindirs);

void build_free(Build *build);
/* Everything about the build at `path` but its `source` and `entry`. */
MUST_CHECK Build *install_describe(const char *path, Error *err);
/*
 * Describes what is installed in a cache entry's INSTALL_FOLDER, and publishes the entry if it is
 * new. The build takes the entry over; on failure it is still the caller's.
 */
#define INSTALL_FOLDER "pgsql"
MUST_CHECK Build *install_adopt(CacheEntry *entry, const char *origin, Error *err);
/* The same for an entry with a copy of a build, whose folders then become the build's. */
MUST_CHECK bool install_move_to(Build *build, CacheEntry *entry, const char *origin, Error *err);

#endif
