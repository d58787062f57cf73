/* Chooses a source build's build system, compiler and flags. */
#ifndef PARTBENCH_BUILDS_SOURCE_OPTIONS_H
#define PARTBENCH_BUILDS_SOURCE_OPTIONS_H

#include "builds/build_types.h"

#define SOURCE_TOOLS_HINT "`make deps SRC=...` installs what compiling PostgreSQL needs."

typedef enum { BUILD_SYSTEM_MAKE, BUILD_SYSTEM_MESON } BuildSystem;

typedef struct {
    BuildSystem system;
    char *compiler;           /* may be several words */
    List arguments;           /* for configure or meson setup, but for the prefix and compiler */
    uint64_t compiler_digest; /* of its version and target */
    uint64_t digest;          /* of all the above */
} Compilation;

/*
 * Chooses meson for a tree without configure, or when an argument starts with -D. `options` may be
 * NULL.
 */
MUST_CHECK bool compilation_prepare(const SourceOptions *options, bool has_configure,
                                    Compilation *compilation, Error *err);

#endif
