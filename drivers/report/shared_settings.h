/* The server settings that all of a run's builds had. */
#ifndef PARTBENCH_REPORT_SHARED_SETTINGS_H
#define PARTBENCH_REPORT_SHARED_SETTINGS_H

#include "analysis/analysis.h"

/*
 * The sentence: durability, then what the user chose, then the rest that bear on speed.
 * `manifest` is from as_run_facts().
 */
char *shared_settings_describe(const Analysis *analysis, const Facts *manifest);

#endif
