/* Refuses options of the load that cannot go together. */
#ifndef PARTBENCH_PLAN_LOAD_CHECK_H
#define PARTBENCH_PLAN_LOAD_CHECK_H

#include "plan/arms.h"

MUST_CHECK bool load_check_options(const Config *config, Error *err);
MUST_CHECK bool load_check(const Config *config, const Arms *arms, Error *err);

#endif
