/* One wait event has had several names, from release to release. */
#ifndef PARTBENCH_ANALYSIS_WAIT_EVENTS_H
#define PARTBENCH_ANALYSIS_WAIT_EVENTS_H

#include "analysis/figures.h"

/* Both are "TYPE:EVENT", as pg_stat_activity gives them. */
bool wait_events_are_one(const char *a, const char *b);
/* The share of an arm's samples in that event, under any of its names, or NAN without any. */
double wait_event_share(const Figures *figures, const char *event);

#endif
