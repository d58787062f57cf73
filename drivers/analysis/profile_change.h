/* Two arms' profiles set against each other, in cost for each transaction and not in shares. */
#ifndef PARTBENCH_ANALYSIS_PROFILE_CHANGE_H
#define PARTBENCH_ANALYSIS_PROFILE_CHANGE_H

#include "analysis/analysis.h"
#include "store/stacks.h"

#define PROFILE_CHANGE_FUNCTIONS 12

/* Its costs are for each transaction, in the function's own code. */
typedef struct {
    char *name;
    char *caller; /* through which most of its change came, or "" */
    double before;
    double after;
} FunctionChange;

typedef struct {
    Metric unit;  /* METRIC_INSTRUCTIONS, or METRIC_SERVER_CPU for microseconds */
    double total; /* the change of the whole cost */
    /* Those that changed by more than chance, the most first. */
    FunctionChange functions[PROFILE_CHANGE_FUNCTIONS];
    size_t count;
    List path; /* the narrowest calls that most of the change lies under, outermost first */
    double path_change; /* of all that runs under them */
} ProfileChange;

/* One side: its stacks, and the cost of a transaction, which they are scaled to. */
typedef struct {
    const Stacks *stacks;
    double cost;
} Profile;

/* Samples vary by chance, and counts of instructions do not. */
ProfileChange profile_change_between(Profile before, Profile after, Metric unit);
/* From the saved profiles of a ratio's two arms. It has no functions unless the ratio is a change.
 */
ProfileChange profile_change_of(const Ratio *ratio);

#endif
