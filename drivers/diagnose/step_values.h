/* Tells the values of a statement's variables from what a script sends for it. */
#ifndef PARTBENCH_DIAGNOSE_STEP_VALUES_H
#define PARTBENCH_DIAGNOSE_STEP_VALUES_H

#include "lang/script_state.h"

/* Sets each by its name, without the colon. One that is undefined is left out. */
void step_values(const Statement *statement, const Step *step, Pairs *values);

#endif
