#include "analysis/run_diff.h"

#include <math.h>

#include "analysis/analysis_read.h"
#include "analysis/ratios.h"
#include "base/mem.h"

/* By name. Runs that share no name, such as one of 17 and one of 18, are matched by position. */
static void match_builds(RunDiff *diff)
{
    const List *before = diff->before->builds;
    const List *after = diff->after->builds;
    diff->matches = mem_alloc(before->count, sizeof *diff->matches);
    for (size_t i = 0; i < before->count; i++) {
        size_t j = 0;
        while (j < after->count && !str_equal(before->items[i], after->items[j]))
            j++;
        if (j < after->count)
            diff->matches[diff->match_count++] = (Match){i, j};
    }
    const bool by_position = diff->match_count == 0;
    for (size_t i = 0; by_position && i < before->count && i < after->count; i++)
        diff->matches[diff->match_count++] = (Match){i, i};
}

static bool is_taken_alike(const RunDiff *diff, const Ratio *before, const Ratio *after)
{
    if (before->axis != after->axis || before->metric != after->metric || !before->paired ||
        !after->paired)
        return false;
    if (before->axis == AXIS_BUILD)
        return diff->matches[0].before == 0 && diff->matches[0].after == 0;
    return cell_equal(before->baseline->cell, after->baseline->cell);
}

static void find_gain(const RunDiff *diff, CellChange *one)
{
    one->gain.estimate = (Estimate){NAN, NAN, 0};
    for (size_t i = 0; i < one->before->ratio_count; i++) {
        const Ratio *before = &one->before->ratios[i];
        const Ratio *after = arm_ratio(one->after, before->axis, before->metric);
        if (before->metric != diff->metric || !is_taken_alike(diff, before, after) ||
            (one->ratio_before != NULL && (one->ratio_before->gated || !before->gated)))
            continue;
        one->ratio_before = before;
        one->ratio_after = after;
        one->gain.metric = before->metric;
        one->gain.estimate = figures_quotient(&before->estimate, &after->estimate);
    }
}

static Ratio change_in(const CellChange *one, Metric metric)
{
    return (Ratio){.metric = metric,
                   .estimate = figures_quotient(&one->before->figures.metrics[metric],
                                                &one->after->figures.metrics[metric])};
}

static void add_changes(RunDiff *diff, const CellAnalysis *before, const CellAnalysis *after)
{
    for (size_t i = 0; i < diff->match_count; i++) {
        CellChange *one = MEM_PUSH(diff->cells, diff->cell_count);
        const Match match = diff->matches[i];
        *one = (CellChange){.cell = before->cell,
                            .match = match,
                            .before = &before->arms[match.before],
                            .after = &after->arms[match.after]};
        one->change = change_in(one, diff->metric);
        one->tps_change = change_in(one, METRIC_TPS);
        find_gain(diff, one);
    }
}

static void compare_cells(RunDiff *diff)
{
    const Record *record = diff->after->records[0];
    const CellAnalysis **finished = mem_alloc(record->cell_count + 1, sizeof(const CellAnalysis *));
    for (size_t i = 0; i < diff->after->point_count; i++) {
        const CellAnalysis *point = &diff->after->points[i];
        finished[record_find(record, point->cell) - record->cells] = point;
    }
    for (size_t i = 0; i < diff->before->point_count; i++) {
        const CellRecord *cell = record_find(record, diff->before->points[i].cell);
        const CellAnalysis *after = cell != NULL ? finished[cell - record->cells] : NULL;
        if (after != NULL) {
            add_changes(diff, &diff->before->points[i], after);
            diff->shared_cells++;
        }
    }
    Ratio **all = mem_alloc(2 * diff->cell_count + 1, sizeof(Ratio *));
    for (size_t i = 0; i < diff->cell_count; i++) {
        all[2 * i] = &diff->cells[i].change;
        all[2 * i + 1] = &diff->cells[i].gain;
    }
    const bool sequential = diff->before->sampling == SAMPLING_SEQUENTIAL ||
                            diff->after->sampling == SAMPLING_SEQUENTIAL;
    const Sampling sampling = sequential ? SAMPLING_SEQUENTIAL : SAMPLING_FIXED;
    ratios_judge(all, 2 * diff->cell_count, diff->before, sampling);
    for (size_t i = 0; i < diff->cell_count; i++)
        all[i] = &diff->cells[i].tps_change;
    ratios_judge(all, diff->cell_count, diff->before, sampling);
    for (size_t i = 0; diff->metric == METRIC_TPS && i < diff->cell_count; i++)
        diff->cells[i].tps_change = diff->cells[i].change;
}

/* Under a rate tps is only the rate. */
static Metric shared_metric(const Analysis *before, const Analysis *after)
{
    if (before->metric == after->metric)
        return before->metric;
    return analysis_shows(before, METRIC_TPS) && analysis_shows(after, METRIC_TPS) ? METRIC_TPS
                                                                                   : METRIC_P99;
}

static Analysis *read_one(const char *folder, Error *err)
{
    List folders = {0};
    list_add(&folders, folder);
    return analysis_read(&folders, NAN, NULL, err);
}

bool run_diff_find(RunDiff *diff, const char *before, const char *after, Error *err)
{
    diff->before = read_one(before, err);
    diff->after = diff->before != NULL ? read_one(after, err) : NULL;
    if (diff->after == NULL)
        return false;
    diff->metric = shared_metric(diff->before, diff->after);
    match_builds(diff);
    compare_cells(diff);
    return true;
}
