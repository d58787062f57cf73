#include "analysis/analysis_read.h"

#include <math.h>

#include "analysis/merge.h"
#include "analysis/network.h"
#include "analysis/ratios.h"
#include "base/mem.h"
#include "store/manifest_read.h"

static void add_arms(const Analysis *analysis, CellAnalysis *point)
{
    const Facts *manifest = &point->record->manifest;
    const Result *results = record_find(point->record, point->cell)->results;
    point->arms = mem_alloc(analysis->builds->count, sizeof *point->arms);
    for (size_t build = 0; build < analysis->builds->count; build++) {
        ArmAnalysis *arm = &point->arms[build];
        arm->figures = figures_of(&results[build], manifest, analysis->sampling);
        network_add_figures(&arm->figures);
        arm->warnings =
            warnings_of(&arm->figures, point->cell, manifest, analysis->builds->items[build]);
    }
}

static ComparedAxes recorded_axes(const Analysis *analysis)
{
    const Facts *manifest = analysis->manifest;
    ComparedAxes axes = {
        .of_tables = axis_find(analysis->cells, analysis_fact(analysis, FACT_TABLES_ALONG))};
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++) {
        const Axis axis =
            str_equal(fact->kind, KIND_AXIS) ? axis_find(analysis->cells, fact->item) : AXIS_NONE;
        axes.all |= axis != AXIS_NONE ? AXES_OF(axis) : 0;
        axes.main |= axis != AXIS_NONE && str_equal(fact->value, "main") ? AXES_OF(axis) : 0;
    }
    return axes;
}

/* Format version 1 does not say what is compared, so that follows from the matrix and the shape. */
static bool find_axes(Analysis *analysis, const char *shape, Error *err)
{
    const char *own_shape = facts_get(analysis->manifest, KIND_RUN, "", FACT_SHAPE);
    if (str_equal(analysis_fact(analysis, FACT_PARTS), "found"))
        analysis->dependent = AXES_OF(AXIS_PARTS);
    analysis->tied = *analysis_fact(analysis, FACT_DESIGNS) != '\0';
    const AxisRequest request = {.tied = analysis->tied,
                                 .cells = analysis->cells,
                                 .cell_count = analysis->point_count,
                                 .build_count = analysis->builds->count,
                                 .dependent = analysis->dependent,
                                 .shape = shape != NULL ? shape : own_shape,
                                 .names = &(List){0}};
    analysis->varying = axes_varying(&request);
    ComparedAxes usual;
    if (!axes_choose(&request, &usual, err))
        return false;
    const ComparedAxes recorded = analysis->point_count > 0
                                      ? recorded_axes(analysis)
                                      : (ComparedAxes){.of_tables = AXIS_NONE};
    if (recorded.of_tables <= AXIS_BUILD) {
        analysis->axes = usual;
        analysis->axes.main &= AXES_OF(AXIS_BUILD);
        return true;
    }
    analysis->axes = recorded;
    if (shape != NULL && !str_equal(shape, own_shape != NULL ? own_shape : "") &&
        (analysis_varies(analysis, usual.of_tables) || recorded.of_tables <= AXIS_CLIENTS))
        analysis->axes.of_tables = usual.of_tables;
    return true;
}

/* Whether the network is a material part of some arm's transactions, whose trips were counted. */
static bool needs_server_time(const Analysis *analysis)
{
    const size_t builds = analysis->builds->count;
    bool needed = false;
    for (size_t i = 0; i < analysis->point_count * builds; i++) {
        const ArmAnalysis *arm = &analysis->points[i / builds].arms[i % builds];
        needed = needed || (arm->warnings.has[WARNING_NETWORK] &&
                            !isnan(arm->figures.of[FIGURE_ROUND_TRIPS]));
    }
    return needed;
}

/* The timed ratio stands beside any other, but under a rate tps tells nothing. */
static bool find_metrics(Analysis *analysis, Error *err)
{
    const char *name = analysis_fact(analysis, FACT_METRIC);
    analysis->metric = name[0] != '\0' ? metric_find(name) : METRIC_TPS;
    if (analysis->metric == METRIC_NONE)
        return FAIL_HINT(err, ERROR_INPUT, "Read it with a newer partbench.",
                         "\"%s\" compares the metric \"%.60s\", which this partbench does not know",
                         analysis->records[0]->folder, name);
    if (analysis->metric == METRIC_TPS && needs_server_time(analysis))
        analysis->metric = METRIC_SERVER_TIME;
    analysis->shown = 1U << analysis->metric;
    if (manifest_is_of_review(analysis->manifest))
        analysis->shown |= 1U << METRIC_MEMORY;
    for (size_t i = 0; i < analysis->point_count * analysis->builds->count; i++) {
        const CellAnalysis *point = &analysis->points[i / analysis->builds->count];
        const size_t build = i % analysis->builds->count;
        if (manifest_planned_rate(analysis->manifest, point->cell->workload,
                                  analysis->builds->items[build]) == 0)
            analysis->shown |= 1U << METRIC_TPS;
        else if (metric_info(analysis->metric)->pooling == POOLED_BATCHES)
            analysis->shown |= 1U << METRIC_P99;
        if (!isnan(point->arms[build].figures.of[FIGURE_INSTRUCTIONS]))
            analysis->shown |= 1U << METRIC_INSTRUCTIONS;
    }
    return true;
}

Analysis *analysis_read(const List *folders, double gate, const char *shape, Error *err)
{
    Analysis *analysis = mem_alloc(1, sizeof *analysis);
    bool ok = merge_folders(analysis, folders, err);
    if (ok) {
        const double margin = facts_number(analysis->manifest, KIND_RUN, "", FACT_MARGIN);
        analysis->margin = isnan(margin) ? VERDICT_DEFAULT_MARGIN : margin / 100;
        analysis->sampling =
            *analysis_fact(analysis, FACT_PRECISION) != '\0' ? SAMPLING_SEQUENTIAL : SAMPLING_FIXED;
        analysis->gate = isnan(gate)
                             ? facts_number(analysis->manifest, KIND_RUN, "", FACT_FAIL_IF_SLOWER)
                             : gate;
        analysis->cells = mem_alloc(analysis->point_count, sizeof *analysis->cells);
        for (size_t i = 0; i < analysis->point_count; i++) {
            analysis->cells[i] = *analysis->points[i].cell;
            add_arms(analysis, &analysis->points[i]);
        }
        ok = find_axes(analysis, shape, err);
    }
    if (!ok || !find_metrics(analysis, err))
        return NULL;
    ratios_find(analysis);
    return analysis;
}
