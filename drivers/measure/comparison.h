/* Measures one cell, round after round, and saves each as it ends. */
#ifndef PARTBENCH_MEASURE_COMPARISON_H
#define PARTBENCH_MEASURE_COMPARISON_H

#include "measure/run_state.h"
#include "store/journal.h"
#include "store/record.h"

typedef struct {
    RunState *fleet;
    Journal *journal;
    const char *folder;
    /* Called after each round, with the share of the cell that is done. */
    void (*report)(void *context, double share);
    void *context;
} MeasureSetting;

/*
 * `statuses` has an item for each build. Those that are STATUS_UNFINISHED are measured, going on
 * from `earlier` unless that is NULL, and get their outcome. Fails only if the run must stop.
 */
MUST_CHECK bool measure_cell(const MeasureSetting *setting, const Job *job,
                             const CellRecord *earlier, Status *statuses, Error *err);
/* Saves and shows that a build failed in a cell. */
MUST_CHECK bool measure_note_failure(const MeasureSetting *setting, const Job *job,
                                     const BuildState *member, Status status, const Error *failure,
                                     const char *log, Error *err);

#endif
