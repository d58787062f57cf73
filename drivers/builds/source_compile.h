/* How a source tree is configured, compiled and installed. */
#ifndef PARTBENCH_BUILDS_SOURCE_COMPILE_H
#define PARTBENCH_BUILDS_SOURCE_COMPILE_H

#include "builds/build.h"

typedef struct {
    List arguments;  /* configure's, but for the prefix */
    uint64_t digest; /* of those, and of the compiler's version and target */
} Compilation;

/* `options` may be NULL. Free the compilation either way. */
MUST_CHECK bool compilation_prepare(const SourceOptions *options, Compilation *compilation,
                                    Error *err);
/* `name` is for progress. A failure gives the tool's own error and the path of `log`. */
MUST_CHECK bool compilation_run(const Compilation *compilation, const char *name, const char *tree,
                                const char *prefix, const char *log, Error *err);
void compilation_free(Compilation *compilation);

#endif
