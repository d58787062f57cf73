/* Gives every build the same settings, sized for the matrix, apart from those the user chose. */
#ifndef PARTBENCH_SERVER_SETTINGS_H
#define PARTBENCH_SERVER_SETTINGS_H

#include "measure/run_state.h"
#include "store/sample.h"

/* Fills in each member's settings, and starts it under them and under each --vary value. */
MUST_CHECK bool settings_agree(RunState *fleet, Error *err);
/*
 * Adds the sizes, once the tables are there to be counted, and reads the result back. A resumed run
 * keeps those in `earlier`, its manifest, which is NULL for a new one.
 */
MUST_CHECK bool settings_size(RunState *fleet, const Facts *earlier, Error *err);
/* How many relations a transaction may lock if each partition has one index. */
int64_t settings_usual_relations(const Matrix *matrix);
/* The caller's settings for one member in one cell. */
Pairs settings_for_cell(const BuildState *member, const MatrixCell *cell);
/* The caller's list of a member's settings that a reader should see. None gives away a path. */
Pairs settings_to_record(const RunState *fleet, const BuildState *member);

#endif
