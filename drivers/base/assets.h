/* Finds the files that come with the program: schemas/, scripts/ and plot/. */
#ifndef PARTBENCH_BASE_ASSETS_H
#define PARTBENCH_BASE_ASSETS_H

#include "base/error.h"

/*
 * Looks in $PARTBENCH_DATA, in ../share/partbench beside an installed program, then in the folders
 * above one that was built in its checkout. Call it once, before any thread starts.
 */
MUST_CHECK bool assets_locate(const char *argv0, Error *err);
/* The absolute path, for a name such as "plot/ratio.gp". */
char *assets_path(const char *name);

#endif
