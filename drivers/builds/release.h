/* release:N and release:N.M: one that is installed, else conda-forge's, kept in the cache. */
#ifndef PARTBENCH_BUILDS_RELEASE_H
#define PARTBENCH_BUILDS_RELEASE_H

#include "builds/build_types.h"

/* `wanted` is what follows "release:". These are build.h's calls for that kind of spec. */
MUST_CHECK bool release_check(const char *wanted, Error *err);
bool release_needs_work(const char *wanted);
MUST_CHECK Build *release_resolve(const char *wanted, Error *err);

#endif
