/* What the evidence says of the work behind a figure: other answers, lost rows, or no rows. */
#ifndef PARTBENCH_ANALYSIS_WORK_H
#define PARTBENCH_ANALYSIS_WORK_H

#include "store/record.h"

/* Whether it answered otherwise than its baseline along that axis, or with AXIS_NONE any. */
bool work_answers_differ(const Result *result, Axis axis);
/* The item of a round that did no work, if at least half of them did none. Else NULL. */
const char *work_idle_round(const Result *result);

typedef struct {
    const char *table; /* NULL when the action left the right rows */
    int64_t rows;      /* too many, or below 0 too few */
    bool under_load;   /* in its worst round; or else alone, and against the other actions */
} WrongRows;

WrongRows work_wrong_rows(const Result *result);
/* The guarantees that its design lost and the baseline's did not. */
List work_given_up(const Result *result, const Result *baseline);

#endif
