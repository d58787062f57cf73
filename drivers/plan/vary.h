/* Takes the value of --vary apart. */
#ifndef PARTBENCH_PLAN_VARY_H
#define PARTBENCH_PLAN_VARY_H

#include "base/list.h"

/*
 * Gives the SETTING or :VARIABLE, and adds its values. Commas separate them, or spaces in
 * a list that has no comma. Single quotes keep a value whole.
 */
MUST_CHECK char *vary_parse(const char *choice, List *values, Error *err);

#endif
