/* The picture of a review: a row for each probe, with what the screen saw and what was confirmed.
 */
#include "report/charts.h"

#include <math.h>

#include "base/mem.h"
#include "report/labels.h"
#include "report/review_case.h"
#include "report/text_width.h"
#include "review/findings.h"

#define LONGEST_NAME 40
#define TITLE_WIDTH 90

static Panels select_probes(const View *view)
{
    const Analysis *analysis = view->analysis;
    Panels panels = {0};
    const Findings findings = findings_of(analysis);
    const Metric metrics[] = {METRIC_TPS, METRIC_MEMORY};
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        const Ratio *first =
            *findings_rank(&findings, (Ranking){metrics[i], DIRECTION_WORSE, .screened = true});
        if (first != NULL)
            MEM_PUSH(panels.items, panels.count)->ratio = first;
    }
    return panels;
}

static void add_marks(PlotData *data, const Analysis *analysis, const Ratio *like, size_t row)
{
    const Ratio *told = NULL;
    int32_t least_parts = INT32_MAX;
    for (size_t i = 0; i < analysis->point_count; i++) {
        if (str_equal(analysis->cells[i].workload, like->point->cell->workload))
            least_parts = (int32_t)number_min(least_parts, analysis->cells[i].parts);
    }
    for (const Ratio *ratio = analysis->ratios; ratio < analysis->ratios + analysis->ratio_count;
         ratio++) {
        const Cell *cell = ratio->point->cell;
        const double value = ratio->estimate.value;
        if (ratio->metric != like->metric || !(value > 0) ||
            !str_equal(cell->workload, like->point->cell->workload))
            continue;
        if (cell_is_screened(cell)) {
            plot_data_add_text(data, "screened", cell->parts > least_parts, value, (double)row,
                               NULL);
            continue;
        }
        plot_data_add(data, &(PlotRow){"ratio", verdict_tone(ratio->verdict), value, (double)row,
                                       ratio->interval.low, ratio->interval.high, NULL});
        if (ratio_is_a_change(ratio) &&
            (told == NULL || fabs(log(value)) > fabs(log(told->estimate.value))))
            told = ratio;
    }
    if (told != NULL)
        plot_data_add_text(
            data, "said", verdict_tone(told->verdict), NAN, (double)row,
            told->point->cell->parts > 0
                ? str_format("%s at %d", label_estimate(told).text, told->point->cell->parts)
                : label_estimate(told).text);
}

static void fill_probes(PlotData *data, const View *view, const Panel *panel)
{
    const Analysis *analysis = view->analysis;
    const Metric metric = panel->ratio->metric;
    const Findings findings = findings_of(analysis);
    plot_data_add_panel(data,
                        str_format("Ratio of %s, against %s%s", metric_phrase(metric),
                                   analysis->builds->items[0],
                                   metric_is_a_cost(metric) ? " (less is better)" : ""),
                        TITLE_WIDTH);
    plot_data_add(
        data, &(PlotRow){"margin", 0, NAN, NAN, 1 - analysis->margin, 1 + analysis->margin, NULL});
    const Ratio **ranked =
        findings_rank(&findings, (Ranking){metric, DIRECTION_WORSE, .screened = true});
    for (size_t row = 1; ranked[row - 1] != NULL; row++) {
        plot_data_add_text(data, "row", 0, NAN, (double)row,
                           text_shortened(ranked[row - 1]->point->cell->workload, LONGEST_NAME));
        add_marks(data, analysis, ranked[row - 1], row);
    }
}

const Chart chart_probes = {"ratios", "Every probe", CHART_ROWS, 1, select_probes, fill_probes};
