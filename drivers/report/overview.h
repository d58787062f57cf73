/* One table of several runs' ratios, beside the published ones, as `make threads` ends with. */
#ifndef PARTBENCH_REPORT_OVERVIEW_H
#define PARTBENCH_REPORT_OVERVIEW_H

#include "base/list.h"
#include "base/text.h"

/* Each folder is a run of its own, which is judged alone. */
MUST_CHECK bool overview_add(const List *folders, Text *output, Error *err);

#endif
