/* The words that bash's completion offers, from the option tables. */
#ifndef PARTBENCH_CLI_COMPLETION_H
#define PARTBENCH_CLI_COMPLETION_H

#include "cli/option.h"

/* A command's options, or with `flag`, which is "--name" or "-x", the values of that one. */
List completion_words(const OptionTable *table, const char *flag);

#endif
