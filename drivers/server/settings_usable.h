/* Which settings of a postgresql.conf or a preset one build's server can really be given. */
#ifndef PARTBENCH_SERVER_SETTINGS_USABLE_H
#define PARTBENCH_SERVER_SETTINGS_USABLE_H

#include "server/settings.h"

/* Fills in the build's `usable` and `refused`, after settings_make_equal(). */
MUST_CHECK bool settings_find_usable(BuildSettings *build, Error *err);
/* The warning about those that were refused, or NULL if none were. */
char *settings_describe_refused(const BuildSettings *build, const char *name);

#endif
