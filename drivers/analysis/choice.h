/* Which design a run has found for a table. The report and the saved DDL both follow this. */
#ifndef PARTBENCH_ANALYSIS_CHOICE_H
#define PARTBENCH_ANALYSIS_CHOICE_H

#include "analysis/groups.h"

typedef enum { CHOICE_UNDECIDED, CHOICE_DESIGN, CHOICE_AS_IT_IS } ChoiceOutcome;

typedef struct {
    ChoiceOutcome outcome;
    Group rivals;
    double lost_share; /* of the log's work, where that is too much to choose by; and else 0 */
    const char *file;  /* for the DDL of a design that is chosen */
    /* The best design over the table as it is. Its `point` is NULL if none could be compared. */
    Ratio best;
    bool confirmed; /* whether that ratio is from rounds that had no part in choosing it */
    /* The other designs that may be as good as the better of those two. */
    Group close;
} Choice;

/* One for each set of rivals. There are none unless the run was to choose. */
Choice *choices_of(const Analysis *analysis, size_t *count);
/* Whether it had clearly lost after its first rounds, and took no more. */
bool choice_dropped(const ArmAnalysis *arm);

#endif
