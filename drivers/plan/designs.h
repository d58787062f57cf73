/* From --partition-by, --scheme, --parts and --interval to a list of designs. */
#ifndef PARTBENCH_PLAN_DESIGNS_H
#define PARTBENCH_PLAN_DESIGNS_H

#include "plan/cell.h"
#include "plan/config.h"
#include "plan/survey.h"

#define USUAL_SCHEMES "hash range"
#define USUAL_COUNTS "0 100 1000"

typedef struct {
    Design *items;
    size_t count;
    /* All have the first as their baseline. Otherwise each scheme has its own smallest count. */
    bool tied;
} Designs;

/* There are none without --partition-by. Until the survey, any column may hold times. */
MUST_CHECK bool designs_make(Designs *designs, const Config *config, const Survey *survey,
                             Error *err);
/* NULL if no design has the cell's scheme and count. */
const Design *designs_find(const Designs *designs, const Cell *cell);
/* Whether one of them is the table as it is, or the plain one, and another is not. */
bool designs_have_rivals(const Designs *designs);
/* Among cells that are rivals, the one with the most stands for the table as it is. 0 is neither.
 */
int32_t design_presence(const Cell *cell);

#endif
