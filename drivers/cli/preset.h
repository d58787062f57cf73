/* An experiment: a file of "option = value" lines under scripts/experiments/, or anywhere. */
#ifndef PARTBENCH_CLI_PRESET_H
#define PARTBENCH_CLI_PRESET_H

#include "cli/option.h"

bool preset_is_path(const char *experiment);
/* Adds the preset's choices. Its relative paths start at its own folder. */
MUST_CHECK bool preset_read(const char *experiment, Choices *choices, Error *err);
/* Adds the options that the directives of --probe stand for, if `chosen` has one. */
MUST_CHECK bool preset_read_probe(const Choices *chosen, Choices *choices, Error *err);

#endif
