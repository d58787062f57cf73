/* One step of a bisection: a run of the builds "good" and "candidate", and how it is judged. */
#ifndef PARTBENCH_BISECT_STEP_H
#define PARTBENCH_BISECT_STEP_H

#include "analysis/analysis.h"

typedef struct {
    /* The candidate's figure over good's. With two cells, its ratio between them over good's. */
    Ratio ratio;
    bool answers_differ;
    char *followed; /* what the ratio is, in words */
} Step;

typedef enum { SIDE_NONE, SIDE_GOOD, SIDE_BAD } Side;

/* From a run of one cell, or of two that are compared. False if a cell failed. */
MUST_CHECK bool step_read(const Analysis *analysis, Step *step);
/* The end that the whole interval is nearer to, by ratio. `gap` is the bad end's ratio. */
Side step_nearer_end(const Step *step, double gap);
/* The same, unless what withheld the run's verdict may be what put the step there. */
Side step_side(const Step *step, double gap);

#endif
