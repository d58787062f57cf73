/* Makes a run's Config from three layers: an experiment, a saved run's options, and what was typed.
 */
#ifndef PARTBENCH_CLI_CONFIGURE_H
#define PARTBENCH_CLI_CONFIGURE_H

#include "cli/option.h"
#include "plan/config.h"

/* `saved` is the arguments of the run being resumed, or empty. */
MUST_CHECK bool configure_run(const Choices *typed, const List *saved, Config *config, Error *err);
/* The same for the options of `review`. */
MUST_CHECK bool configure_review(const Choices *typed, const List *saved, Config *config,
                                 Error *err);
/* Says which of pgbench's defaults hold, and which flag brought them. NULL if none does. */
char *configure_pgbench_note(const Choices *typed);

#endif
