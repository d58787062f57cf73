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
        if (!is_taken_alike(diff, before, after) ||
            (one->ratio_before != NULL && (one->ratio_before->gated || !before->gated)))
            continue;
        one->ratio_before = before;
        one->ratio_after = after;
        one->gain.metric = before->metric;
        one->gain.estimate = figures_quotient(&before->estimate, &after->estimate);
    }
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
        one->change.estimate = figures_quotient(&one->before->figures.metrics[METRIC_TPS],
                                                &one->after->figures.metrics[METRIC_TPS]);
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
    free(finished);
    Ratio **all = mem_alloc(2 * diff->cell_count + 1, sizeof(Ratio *));
    for (size_t i = 0; i < diff->cell_count; i++) {
        all[2 * i] = &diff->cells[i].change;
        all[2 * i + 1] = &diff->cells[i].gain;
    }
    const bool sequential = diff->before->sampling == SAMPLING_SEQUENTIAL ||
                            diff->after->sampling == SAMPLING_SEQUENTIAL;
    ratios_judge(all, 2 * diff->cell_count, diff->before,
                 sequential ? SAMPLING_SEQUENTIAL : SAMPLING_FIXED);
    free(all);
}

static Analysis *read_one(const char *folder, Error *err)
{
    List folders = {0};
    list_add(&folders, folder);
    Analysis *analysis = analysis_read(&folders, NAN, NULL, err);
    list_free(&folders);
    return analysis;
}

bool run_diff_find(RunDiff *diff, const char *before, const char *after, Error *err)
{
    diff->before = read_one(before, err);
    diff->after = diff->before != NULL ? read_one(after, err) : NULL;
    if (diff->after == NULL)
        return false;
    match_builds(diff);
    compare_cells(diff);
    return true;
}

void run_diff_free(RunDiff *diff)
{
    free(diff->cells);
    free(diff->matches);
    analysis_free(diff->before);
    analysis_free(diff->after);
    *diff = (RunDiff){0};
}
