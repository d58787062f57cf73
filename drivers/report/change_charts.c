/* The pictures of what changed: each ratio with its own interval, and the functions behind one. */
#include "report/charts.h"

#include <math.h>

#include "analysis/ratios.h"
#include "base/mem.h"
#include "report/cause.h"
#include "report/labels.h"
#include "report/text_width.h"

#define ROWS_IN_A_PANEL 40
#define LONGEST_NAME 60
#define TITLE_WIDTH 90
#define MOST_CAUSES 4

static bool is_drawn_with(const Ratio *ratio, const Ratio *first)
{
    return ratio->metric == first->metric && ratio->axis == first->axis && !ratio->repeated &&
           ratio->estimate.value > 0;
}

static Panels select_ratios(const View *view)
{
    const Analysis *analysis = view->analysis;
    Panels panels = {0};
    Ratio kind = {.metric = analysis->metric};
    for (size_t next = 1; kind.metric != METRIC_NONE;
         kind.metric = analysis_shown_metric(analysis, next++)) {
        for (kind.axis = AXIS_BUILD; kind.axis < AXIS_LIMIT; kind.axis++) {
            for (size_t i = 0, rows = 0; i < analysis->ratio_count; i++) {
                if (is_drawn_with(&analysis->ratios[i], &kind) && rows++ % ROWS_IN_A_PANEL == 0)
                    MEM_PUSH(panels.items, panels.count)->ratio = &analysis->ratios[i];
            }
        }
    }
    return panels;
}

/* Takes over the name. */
static void add_row_name(PlotData *data, size_t row, char *name)
{
    char *shortened = text_shortened(name, LONGEST_NAME);
    plot_data_add_text(data, "row", 0, NAN, (double)row, shortened);
}

static void fill_ratios(PlotData *data, const View *view, const Panel *panel)
{
    const Analysis *analysis = view->analysis;
    const Ratio *first = panel->ratio;
    char *baseline = first->axis == AXIS_BUILD ? str_copy(analysis->builds->items[0])
                                               : axis_phrase(first->baseline->cell, first->axis);
    char *title = str_format("Ratio of %s, against %s%s%s", metric_phrase(first->metric), baseline,
                             metric_is_a_cost(first->metric) ? " (less is better)" : "",
                             first->paired ? "" : " (unpaired)");
    plot_data_add_panel(data, title, TITLE_WIDTH);
    const double margin = ratios_margin(analysis, first->metric);
    plot_data_add(data, &(PlotRow){"margin", 0, NAN, NAN, 1 - margin, 1 + margin, NULL});
    size_t row = 0;
    for (const Ratio *ratio = first;
         ratio < analysis->ratios + analysis->ratio_count && row < ROWS_IN_A_PANEL; ratio++) {
        if (!is_drawn_with(ratio, first))
            continue;
        add_row_name(data, ++row, arm_describe(analysis, ratio->point, ratio->build));
        char *said = str_format("%s (%s)", label_estimate(ratio).text, label_verdict(ratio));
        plot_data_add(data,
                      &(PlotRow){"ratio", verdict_tone(ratio->verdict), ratio->estimate.value,
                                 (double)row, ratio->interval.low, ratio->interval.high, said});
    }
}

static Panels select_cause(const View *view)
{
    Panels panels = {0};
    Metric metric = view->analysis->metric;
    for (size_t next = 1; metric != METRIC_NONE;
         metric = analysis_shown_metric(view->analysis, next++)) {
        size_t count = 0;
        const Ratio **changes = ratios_changes(view->analysis, metric, &count);
        for (size_t i = 0; i < count && i < MOST_CAUSES; i++) {
            ProfileChange change = profile_change_of(changes[i]);
            if (change.count > 0)
                MEM_PUSH(panels.items, panels.count)->ratio = changes[i];
        }
    }
    return panels;
}

static void add_bar(PlotData *data, size_t row, Metric unit, double change, char *name)
{
    add_row_name(data, row, name);
    plot_data_add_text(data, "bar", change > 0 ? TONE_BAD : TONE_GOOD, change, (double)row,
                       cause_label(unit, change).text);
}

static void fill_cause(PlotData *data, const View *view, const Panel *panel)
{
    ProfileChange change = profile_change_of(panel->ratio);
    char *name = ratio_describe(view->analysis, panel->ratio);
    char *path = list_join(&change.path, " > ");
    char *title = str_format("%s: %s for a transaction%s%s", name, metric_phrase(change.unit),
                             path[0] != '\0' ? ", mostly under " : "", path);
    plot_data_add_panel(data, title, TITLE_WIDTH);
    add_bar(data, 1, change.unit, change.total, str_copy("the whole transaction"));
    double rest = change.total;
    for (size_t i = 0; i < change.count; i++) {
        const FunctionChange *function = &change.functions[i];
        add_bar(data, i + 2, change.unit, function->after - function->before,
                str_format("%s%s%s", function->caller, function->caller[0] != '\0' ? " > " : "",
                           function->name));
        rest -= function->after - function->before;
    }
    if (fabs(rest) >= 0.005 * fabs(change.total))
        add_bar(data, change.count + 2, change.unit, rest, str_copy("all other functions"));
}

const Chart chart_ratios = {
    "ratios", "Each ratio with its interval", CHART_ROWS, 6, select_ratios, fill_ratios};
const Chart chart_cause = {
    "cause", "The functions behind each change", CHART_ROWS, 8, select_cause, fill_cause};
