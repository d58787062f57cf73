#include "analysis/moves.h"

#include <math.h>

#include "base/mem.h"

/* By name. Runs that share no name, such as one of 17 and one of 18, are matched by position. */
static void match_builds(Diff *diff)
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

static void add_moves(Diff *diff, const Point *before, const Point *after)
{
    const bool same_baseline = diff->matches[0].before == 0 && diff->matches[0].after == 0;
    for (size_t i = 0; i < diff->match_count; i++) {
        Move *move = MEM_PUSH(diff->moves, diff->move_count);
        const Match match = diff->matches[i];
        *move = (Move){.cell = before->cell,
                       .match = match,
                       .before = &before->outcomes[match.before],
                       .after = &after->outcomes[match.after],
                       .gain.estimate = {NAN, NAN, 0}};
        move->change.estimate =
            figures_quotient(&move->before->figures.rate, &move->after->figures.rate);
        if (same_baseline)
            move->gain.estimate =
                figures_quotient(&move->before->ratio.estimate, &move->after->ratio.estimate);
    }
}

static void compare_cells(Diff *diff)
{
    const Record *record = diff->after->records[0];
    const Point **finished = mem_alloc(record->cell_count + 1, sizeof(const Point *));
    for (size_t i = 0; i < diff->after->point_count; i++) {
        const Point *point = &diff->after->points[i];
        finished[record_find(record, point->cell) - record->cells] = point;
    }
    for (size_t i = 0; i < diff->before->point_count; i++) {
        const CellRecord *cell = record_find(record, diff->before->points[i].cell);
        const Point *after = cell != NULL ? finished[cell - record->cells] : NULL;
        if (after != NULL) {
            add_moves(diff, &diff->before->points[i], after);
            diff->shared_cells++;
        }
    }
    free(finished);
    Comparison **all = mem_alloc(2 * diff->move_count + 1, sizeof(Comparison *));
    for (size_t i = 0; i < diff->move_count; i++) {
        all[2 * i] = &diff->moves[i].change;
        all[2 * i + 1] = &diff->moves[i].gain;
    }
    const bool sequential = diff->before->sampling == SAMPLING_SEQUENTIAL ||
                            diff->after->sampling == SAMPLING_SEQUENTIAL;
    study_judge(all, 2 * diff->move_count, sequential ? SAMPLING_SEQUENTIAL : SAMPLING_FIXED,
                diff->before->margin);
    free(all);
}

static Study *read_one(const char *folder, Error *err)
{
    List folders = {0};
    list_add(&folders, folder);
    Study *study = study_read(&folders, NAN, err);
    list_free(&folders);
    return study;
}

bool moves_find(Diff *diff, const char *before, const char *after, Error *err)
{
    diff->before = read_one(before, err);
    diff->after = diff->before != NULL ? read_one(after, err) : NULL;
    if (diff->after == NULL)
        return false;
    match_builds(diff);
    compare_cells(diff);
    return true;
}

void moves_free(Diff *diff)
{
    free(diff->moves);
    free(diff->matches);
    study_free(diff->before);
    study_free(diff->after);
    *diff = (Diff){0};
}
