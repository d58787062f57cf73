/* Splits a command line into words. */
#ifndef PARTBENCH_BUILDS_SHELL_WORDS_H
#define PARTBENCH_BUILDS_SHELL_WORDS_H

#include "base/list.h"

/* Heeds quotes and backslashes as a shell does, and expands nothing. False on an open quote. */
MUST_CHECK bool shell_words_add(List *words, const char *text);

#endif
