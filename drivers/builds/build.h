/* From a build's SPEC to installed programs: a path, release:N or git:REPO@REF[+PATCH]... */
#ifndef PARTBENCH_BUILDS_BUILD_H
#define PARTBENCH_BUILDS_BUILD_H

#include <stdint.h>

#include "base/list.h"
#include "base/cache.h"
#include "base/number.h"
#include "builds/build_types.h"
#include "builds/build_install.h"
#include "builds/layouts.h"

/* Checks what can be checked at once, fetching and compiling nothing. NULL is the machine's. */
MUST_CHECK bool build_check_spec(const char *spec, Error *err);
/* Whether build_resolve() would have to fetch or compile. */
bool build_needs_work(const char *spec, const SourceOptions *options);
/* Finds, fetches or compiles a build. What the user can cure is an ERROR_INPUT. */
MUST_CHECK Build *build_resolve(const char *spec, const SourceOptions *options, Error *err);
/* A copy of a spec that means the same from any working directory, and on any day. */
char *build_absolute_spec(const char *spec);

#endif
