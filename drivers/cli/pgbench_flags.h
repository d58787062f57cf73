/* Lets `partbench run` take a command line that was written for pgbench. */
#ifndef PARTBENCH_CLI_PGBENCH_FLAGS_H
#define PARTBENCH_CLI_PGBENCH_FLAGS_H

#include "cli/option.h"

/* The choices, with each alias replaced by the option that it stands for. */
Choices pgbench_flags_translated(const Choices *given);
/* The first choice that is one of pgbench's flags, or NULL. */
const Choice *pgbench_flags_first(const Choices *given);
/*
 * For a command in pgbench's flags, the choices that give it pgbench's defaults. Empty for
 * any other. `translated` is the same command.
 */
Choices pgbench_flags_defaults(const Choices *given, const Choices *translated);

#endif
