/* Configures, compiles and installs a source tree, with its contrib modules. */
#ifndef PARTBENCH_BUILDS_SOURCE_COMPILE_H
#define PARTBENCH_BUILDS_SOURCE_COMPILE_H

#include "builds/source_options.h"

/* Inside the tree. make builds in place. */
#define MESON_FOLDER "partbench-build"

/*
 * Fills a new entry with the installed build and, where it can, with what linking the server again
 * takes. `name` is for progress. A failure gives the tool's own error and the path of the log.
 */
MUST_CHECK bool compilation_run(const Compilation *compilation, const char *name, const char *tree,
                                const CacheEntry *entry, Error *err);

#endif
