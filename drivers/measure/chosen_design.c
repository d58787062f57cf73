#include "measure/chosen_design.h"

#include <math.h>
#include <string.h>

#include "analysis/analysis_read.h"
#include "analysis/choice.h"
#include "base/file.h"

#define HEAD                                                                                       \
    "-- The design that was measured: %s.\n"                                                       \
    "-- It copies every row, and the table cannot be used meanwhile. Its bounds and its\n"         \
    "-- sequences' values are the setup's, so check them against your own rows.\n\n"

/* NULL for one whose comparison was finished before the run was resumed. */
static const char *ddl_of(const RunState *run, const Cell *cell)
{
    for (size_t i = 0; i < run->plan->matrix.count; i++) {
        if (cell_equal(&run->cells[i], cell) && run->tables[i] != NULL)
            return text_string(&dataset_in_use(run->tables[i])->ddl);
    }
    return NULL;
}

bool chosen_design_save(const RunState *run, Error *err)
{
    if (!plan_chooses_design(run->plan))
        return true;
    List folders = {0};
    list_add(&folders, run->folder);
    const Analysis *analysis = analysis_read(&folders, NAN, NULL, err);
    size_t count = 0;
    const Choice *choices = analysis != NULL ? choices_of(analysis, &count) : NULL;
    bool ok = analysis != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        const Cell *cell = choices[i].outcome == CHOICE_DESIGN ? choices[i].best.point->cell : NULL;
        const char *ddl = cell != NULL ? ddl_of(run, cell) : NULL;
        if (ddl == NULL)
            continue;
        const char *name = str_format("%s, in %d partitions", cell->scheme, cell->parts);
        const char *text =
            str_format(HEAD "BEGIN;\n%sCOMMIT;\n",
                       cell->parts > 0 ? str_replaced(name, "\n", " ") : "a plain table", ddl);
        ok = file_write_private(path_join(run->folder, choices[i].file), text, strlen(text), err);
    }
    return ok;
}
