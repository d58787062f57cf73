/* Whether a saved run is the one that is being asked for. Each refusal names what has changed. */
#ifndef PARTBENCH_STORE_RESUME_CHECK_H
#define PARTBENCH_STORE_RESUME_CHECK_H

#include "plan/plan.h"
#include "store/record.h"

/* Its scripts, tables and options. After this its cells are the plan's, in the same order. */
MUST_CHECK bool resume_check_inputs(const Plan *plan, const Record *saved, List *warnings,
                                    Error *err);
/* The CPUs, and the use of them. */
MUST_CHECK bool resume_check_cpus(const Plan *plan, const Record *saved, Error *err);
MUST_CHECK bool resume_check_build(const char *name, const Build *build, const Record *saved,
                                   Error *err);

#endif
