/* Each warning once, with the arms that it is about. */
#include "report/sections.h"

#include <math.h>

#include "report/labels.h"

#define MOST_PLACES 3

/* The figure behind a warning, where there is one. */
static const struct {
    Figure figure;
    const char *before;
    const char *after;
} figures[WARNING_COUNT] = {
    [WARNING_DRIVER] = {FIGURE_DRIVER_BUSIEST, ", at up to ", " of a CPU"},
    [WARNING_DRIVER_SHARE] = {FIGURE_DRIVER_SHARE, ", at up to ", " of their CPU time together"},
    [WARNING_FAILED_TRANSACTIONS] = {FIGURE_FAILED_SHARE, ": up to ", " failed"},
    [WARNING_SKIPPED_TRANSACTIONS] = {FIGURE_SKIPPED_SHARE, ": up to ", " were skipped"},
    [WARNING_NETWORK] = {FIGURE_NETWORK_SHARE, ": round trips took up to ", " of a transaction"},
    [WARNING_COLD] = {FIGURE_WARMED, ", at as few as ", " of them, so timing began cold"},
};

static void add_warning(Document *document, const Analysis *analysis, Warning warning)
{
    const size_t builds = analysis->builds->count;
    List places = {0};
    size_t arms = 0;
    size_t warned = 0;
    double worst = NAN;
    for (size_t i = 0; i < analysis->point_count * builds; i++) {
        const CellAnalysis *point = &analysis->points[i / builds];
        const ArmAnalysis *arm = &point->arms[i % builds];
        if (record_find(point->record, point->cell)->borrowed || cell_is_screened(point->cell))
            continue;
        arms++;
        if (!arm->warnings.has[warning])
            continue;
        if (warned++ < MOST_PLACES)
            list_add_owned(&places, arm_describe(analysis, point, i % builds));
        worst = (warning == WARNING_COLD ? fmin : fmax)(worst,
                                                        arm->figures.of[figures[warning].figure]);
    }
    Text out = {0};
    text_add(&out, warning_clause(warning));
    if (figures[warning].before != NULL && !isnan(worst))
        text_addf(&out, "%s%s%s", figures[warning].before, label_percent(worst).text,
                  figures[warning].after);
    char *joined = list_join(&places, "; ");
    char *counted = str_format("%s (%zu of %zu arms).", text_string(&out), warned, arms);
    if (warned == arms && arms > MOST_PLACES)
        text_add(&out, " (every arm).");
    else if (warned > MOST_PLACES)
        text_addf(&out, " (%zu of %zu arms, which summary.csv marks).", warned, arms);
    else
        text_addf(&out, " (%s).", joined);
    if (warned == 0)
        return;
    document_add(document, BLOCK_WARNING, text_string(&out));
    document_set_brief(document, counted);
}

void section_warnings(Document *document, const Analysis *analysis)
{
    for (size_t i = 0; i < analysis->warnings.count; i++)
        document_add(document, BLOCK_WARNING, analysis->warnings.items[i]);
    for (size_t i = 0; i < analysis->builds->count; i++) {
        const Warnings warnings = warnings_of_build(analysis->manifest, analysis->builds->items[i]);
        for (Warning warning = 0; warning < WARNING_COUNT; warning++) {
            if (warnings.has[warning])
                document_add_owned(document, BLOCK_WARNING,
                                   str_format("%s %s, so its speed is not a production build's.",
                                              label_build(analysis, i), warning_clause(warning)));
        }
    }
    for (Warning warning = 0; warning < WARNING_ASSERTIONS; warning++) {
        if (warning < WARNING_ANSWERS ||
            warning > WARNING_NO_WORK) /* the report opens with those */
            add_warning(document, analysis, warning);
    }
}
