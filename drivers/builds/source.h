/* git:REPO@REF[+PATCH]...: built in a clean tree of its own, and kept in the cache. */
#ifndef PARTBENCH_BUILDS_SOURCE_H
#define PARTBENCH_BUILDS_SOURCE_H

#include "builds/build_types.h"

/* `text` is what follows "git:". These are build.h's calls for that kind of spec. */
MUST_CHECK bool source_check(const char *text, Error *err);
bool source_needs_work(const char *text, const SourceOptions *options);
MUST_CHECK Build *source_resolve(const char *text, const SourceOptions *options, Error *err);
/* Names the commit in place of the ref, which may move before a run is resumed, and
 * leaves out a URL's password. */
char *source_absolute(const char *text);

#endif
