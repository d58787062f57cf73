/* A source build's servers in other code layouts. */
#ifndef PARTBENCH_BUILDS_LAYOUTS_H
#define PARTBENCH_BUILDS_LAYOUTS_H

#include "builds/build_types.h"

/* In a build's cache entry: what relink_keep() left, if the server can be linked again. */
#define LAYOUTS_KEPT_FOLDER "link"

/* Whether layouts_add() would have to link. `key` is the build's in the cache. */
bool layouts_need_work(const char *build_folder, const char *key, int32_t wanted);
/*
 * Gives a build `wanted` layouts, if it can be linked again. Its entry cannot change, and a server
 * looks for its files beside itself. So the build is pointed to another entry, which has hard links
 * to all that was installed, and the other servers beside `postgres`.
 */
MUST_CHECK bool layouts_add(Build *build, const char *key, int32_t wanted, Error *err);
/*
 * The file name in `bindir` of the server in a layout from 1 to `layout_count`. Layout 1 is
 * `postgres`, in the linker's own order. A layout is the same however many are wanted.
 */
Label build_layout_program(const Build *build, int32_t layout);

#endif
