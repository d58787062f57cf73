#include "analysis/analysis.h"

#include <math.h>

#include "base/mem.h"
#include "base/number.h"
#include "analysis/groups.h"
#include "analysis/merge.h"

const char *analysis_fact(const Analysis *analysis, const char *name)
{
    const char *value = facts_get(analysis->manifest, "run", "", name);
    return value != NULL ? value : "";
}

const char *analysis_statement(const Analysis *analysis, const char *workload, size_t statement)
{
    const char *text = facts_get(analysis->manifest, "statement", workload,
                                 number_int((int64_t)statement + 1).text);
    return text != NULL ? text : "";
}

static Estimate *estimates_of(Ratio *const *comparisons, size_t count)
{
    Estimate *estimates = mem_alloc(count + 1, sizeof *estimates);
    for (size_t i = 0; i < count; i++)
        estimates[i] = comparisons[i]->estimate;
    return estimates;
}

void analysis_judge(Ratio *const *comparisons, size_t count, Sampling sampling, double margin)
{
    Estimate *estimates = estimates_of(comparisons, count);
    Verdict *verdicts = mem_alloc(count + 1, sizeof *verdicts);
    verdict_judge(estimates, count, sampling, margin, verdicts);
    for (size_t i = 0; i < count; i++) {
        comparisons[i]->interval = estimate_interval(&estimates[i], VERDICT_ALPHA, sampling);
        comparisons[i]->verdict = verdicts[i];
    }
    free(verdicts);
    free(estimates);
}

static void add_arms(const Analysis *analysis, CellAnalysis *point)
{
    static const Ratio none = {{NAN, NAN, 0}, {NAN, NAN}, VERDICT_UNDECIDED};
    const Facts *manifest = &point->record->manifest;
    const Result *results = record_find(point->record, point->cell)->results;
    point->arms = mem_alloc(analysis->builds->count, sizeof *point->arms);
    for (size_t build = 0; build < analysis->builds->count; build++) {
        ArmAnalysis *arm = &point->arms[build];
        arm->figures = figures_of(&results[build], manifest, analysis->sampling);
        arm->warnings =
            warnings_of(&arm->figures, point->cell, manifest, analysis->builds->items[build]);
        arm->ratio = none;
        for (size_t axis = 0; axis < AXIS_COUNT; axis++)
            arm->along[axis] = none;
    }
}

static void compare_builds(Analysis *analysis)
{
    const size_t others = analysis->builds->count - 1;
    const size_t count = analysis->point_count * others;
    Ratio **ratios = mem_alloc(count + 1, sizeof(Ratio *));
    for (size_t i = 0; i < count; i++) {
        ArmAnalysis *arms = analysis->points[i / others].arms;
        ArmAnalysis *other = &arms[1 + i % others];
        other->ratio.estimate = figures_ratio(&arms[0].figures, &other->figures);
        ratios[i] = &other->ratio;
    }
    analysis_judge(ratios, count, analysis->sampling, analysis->margin);
    for (size_t i = 0; i < count; i++)
        analysis->unjudged += isnan(ratios[i]->interval.low) ? 1 : 0;
    if (!isnan(analysis->gate)) {
        Estimate *estimates = estimates_of(ratios, count);
        bool *marks = mem_alloc(count + 1, sizeof *marks);
        analysis->too_slow =
            verdict_gate(estimates, count, analysis->sampling, analysis->gate / 100, marks);
        for (size_t i = 0; i < count; i++)
            analysis->points[i / others].arms[1 + i % others].too_slow = marks[i];
        free(marks);
        free(estimates);
    }
    free(ratios);
}

static void compare_along(Analysis *analysis, Axis axis)
{
    Ratio **ratios =
        mem_alloc(analysis->point_count * analysis->builds->count + 1, sizeof(Ratio *));
    size_t count = 0;
    Groups groups = groups_along(analysis, AXES_OF(axis));
    for (size_t g = 0; g < groups.count; g++) {
        const CellAnalysis *first = groups.items[g].points[0];
        for (size_t i = 1; i < groups.items[g].count; i++) {
            const CellAnalysis *point = groups.items[g].points[i];
            for (size_t b = 0; point->record == first->record && b < analysis->builds->count; b++) {
                ArmAnalysis *arm = &point->arms[b];
                arm->along[axis].estimate =
                    figures_quotient(&first->arms[b].figures.rate, &arm->figures.rate);
                ratios[count++] = &arm->along[axis];
            }
        }
    }
    analysis->varies[axis] = groups.count < analysis->point_count;
    analysis_judge(ratios, count, analysis->sampling, analysis->margin);
    groups_free(&groups);
    free(ratios);
}

Analysis *analysis_read(const List *folders, double gate, Error *err)
{
    Analysis *analysis = mem_alloc(1, sizeof *analysis);
    if (!merge_folders(analysis, folders, err)) {
        analysis_free(analysis);
        return NULL;
    }
    const double margin = facts_number(analysis->manifest, "run", "", "margin");
    analysis->margin = isnan(margin) ? VERDICT_DEFAULT_MARGIN : margin / 100;
    analysis->sampling =
        *analysis_fact(analysis, "precision") != '\0' ? SAMPLING_SEQUENTIAL : SAMPLING_FIXED;
    analysis->gate =
        isnan(gate) ? facts_number(analysis->manifest, "run", "", "fail_if_slower") : gate;
    for (size_t i = 0; i < analysis->point_count; i++) {
        const Cell *cell = analysis->points[i].cell;
        analysis->protocols_differ |=
            !str_equal(cell->protocol, analysis->points[0].cell->protocol);
        analysis->storage_differs |= !str_equal(cell->storage, analysis->points[0].cell->storage);
        add_arms(analysis, &analysis->points[i]);
    }
    compare_builds(analysis);
    for (Axis axis = 0; axis < AXIS_COUNT; axis++)
        compare_along(analysis, axis);
    return analysis;
}

void analysis_free(Analysis *analysis)
{
    if (analysis == NULL)
        return;
    for (size_t i = 0; i < analysis->point_count; i++)
        free(analysis->points[i].arms);
    for (size_t i = 0; i < analysis->record_count; i++)
        record_free(analysis->records[i]);
    free(analysis->points);
    free(analysis->records);
    list_free(&analysis->missing);
    list_free(&analysis->doubled);
    list_free(&analysis->warnings);
    free(analysis);
}
