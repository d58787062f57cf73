/* The folder that --out names, or else a new one under results/. */
#ifndef PARTBENCH_CLI_OUT_FOLDER_H
#define PARTBENCH_CLI_OUT_FOLDER_H

#include "base/error.h"

/* The shell leaves a ~ alone in --out=~/x. */
char *out_folder_named(const char *name);
/* Makes results/DATE-TIME at once, so that two runs in the same second get different ones. */
MUST_CHECK char *out_folder_new(Error *err);
/* Makes the named folder, which must hold nothing, or with NULL a new one. */
MUST_CHECK char *out_folder_make(const char *name, Error *err);

#endif
