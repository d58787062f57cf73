/* How each cell's speed changed from one run to another. */
#ifndef PARTBENCH_ANALYSIS_MOVES_H
#define PARTBENCH_ANALYSIS_MOVES_H

#include "analysis/study.h"

/* A build of the earlier run, and the one that it is compared with. */
typedef struct {
    size_t before;
    size_t after;
} Match;

/* One build in a cell that both runs finished. */
typedef struct {
    const Cell *cell;
    Match match;
    const Outcome *before;
    const Outcome *after;
    Comparison change; /* of the tps */
    Comparison gain;   /* of the ratio over the baseline */
} Move;

typedef struct {
    Study *before;
    Study *after;
    Match *matches;
    size_t match_count;
    Move *moves; /* for each shared cell, one for each match */
    size_t move_count;
    size_t shared_cells;
} Diff;

/* Fills in a diff that starts as {0}, and that must be freed even on failure. */
MUST_CHECK bool moves_find(Diff *diff, const char *before, const char *after, Error *err);
void moves_free(Diff *diff);

#endif
