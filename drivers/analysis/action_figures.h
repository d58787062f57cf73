/* What an arm's action took and what it did to the load, and each script's own latency. */
#ifndef PARTBENCH_ANALYSIS_ACTION_FIGURES_H
#define PARTBENCH_ANALYSIS_ACTION_FIGURES_H

#include "analysis/figures.h"

/* Over all of the arm's rounds. `runs` is 0 when it has no action. */
typedef struct {
    double runs;
    double mean_ms;
    double stall_ms; /* the longest in which a script was due, and none of its transactions ended */
    double delayed;  /* transactions, for one run */
    double deadlocks; /* the action's own, and those of --alongside */
    double gave_up;   /* those, and the runs that met lock_timeout */
    double before_ms; /* these three are p99 */
    double during_ms;
    double after_ms;
    double wal_bytes; /* these two are of one run with no load, or NAN */
    double freed_bytes;
} ActionFigures;

ActionFigures action_figures_of(const Figures *figures);
/* The round with the longest wait of that kind, as its facts' item, or NULL. */
const char *action_longest_wait(const Figures *figures, const char *kind);
/* Adds those of one script of a mix, counted from 0, where the run followed each by itself. */
void action_add_script_latencies(const Figures *figures, size_t script, Histogram *into);

#endif
