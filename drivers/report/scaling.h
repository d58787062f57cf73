/* Where a build stops scaling. Each gives sentences, or "" with too few cells. */
#ifndef PARTBENCH_REPORT_SCALING_H
#define PARTBENCH_REPORT_SCALING_H

#include "analysis/groups.h"

/* For a group along the clients: where tps levels off, and what was exhausted there. */
char *scaling_with_clients(const Analysis *analysis, const Group *group, size_t build);
/* For a group along the partitions: the largest count that the intervals show to cost little. */
char *scaling_with_partitions(const Analysis *analysis, const Group *group, size_t build);
/* What those sentences stand under. */
char *scaling_caption(const Group *group, Axis axis);

#endif
