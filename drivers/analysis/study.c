#include "analysis/study.h"

#include <math.h>

#include "base/mem.h"
#include "base/number.h"
#include "analysis/groups.h"
#include "analysis/merge.h"

const char *study_fact(const Study *study, const char *name)
{
    const char *value = facts_get(study->manifest, "run", "", name);
    return value != NULL ? value : "";
}

const char *study_statement(const Study *study, const char *workload, size_t statement)
{
    const char *text =
        facts_get(study->manifest, "statement", workload, number_int((int64_t)statement + 1).text);
    return text != NULL ? text : "";
}

static Estimate *estimates_of(Comparison *const *comparisons, size_t count)
{
    Estimate *estimates = mem_alloc(count + 1, sizeof *estimates);
    for (size_t i = 0; i < count; i++)
        estimates[i] = comparisons[i]->estimate;
    return estimates;
}

void study_judge(Comparison *const *comparisons, size_t count, Sampling sampling, double margin)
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

static void add_outcomes(const Study *study, Point *point)
{
    static const Comparison none = {{NAN, NAN, 0}, {NAN, NAN}, VERDICT_UNDECIDED};
    const Facts *manifest = &point->record->manifest;
    const Result *results = record_find(point->record, point->cell)->results;
    point->outcomes = mem_alloc(study->builds->count, sizeof *point->outcomes);
    for (size_t build = 0; build < study->builds->count; build++) {
        Outcome *outcome = &point->outcomes[build];
        outcome->figures = figures_of(&results[build], manifest, study->sampling);
        outcome->doubts =
            doubts_of(&outcome->figures, point->cell, manifest, study->builds->items[build]);
        outcome->ratio = none;
        for (size_t axis = 0; axis < AXIS_COUNT; axis++)
            outcome->along[axis] = none;
    }
}

static void compare_builds(Study *study)
{
    const size_t others = study->builds->count - 1;
    const size_t count = study->point_count * others;
    Comparison **ratios = mem_alloc(count + 1, sizeof(Comparison *));
    for (size_t i = 0; i < count; i++) {
        Outcome *outcomes = study->points[i / others].outcomes;
        Outcome *other = &outcomes[1 + i % others];
        other->ratio.estimate = figures_ratio(&outcomes[0].figures, &other->figures);
        ratios[i] = &other->ratio;
    }
    study_judge(ratios, count, study->sampling, study->margin);
    for (size_t i = 0; i < count; i++)
        study->unjudged += isnan(ratios[i]->interval.low) ? 1 : 0;
    if (!isnan(study->gate)) {
        Estimate *estimates = estimates_of(ratios, count);
        bool *marks = mem_alloc(count + 1, sizeof *marks);
        study->too_slow = verdict_gate(estimates, count, study->sampling, study->gate / 100, marks);
        for (size_t i = 0; i < count; i++)
            study->points[i / others].outcomes[1 + i % others].too_slow = marks[i];
        free(marks);
        free(estimates);
    }
    free(ratios);
}

static void compare_along(Study *study, Axis axis)
{
    Comparison **ratios =
        mem_alloc(study->point_count * study->builds->count + 1, sizeof(Comparison *));
    size_t count = 0;
    Groups groups = groups_along(study, AXES_OF(axis));
    for (size_t g = 0; g < groups.count; g++) {
        const Point *first = groups.items[g].points[0];
        for (size_t i = 1; i < groups.items[g].count; i++) {
            const Point *point = groups.items[g].points[i];
            for (size_t b = 0; point->record == first->record && b < study->builds->count; b++) {
                Outcome *outcome = &point->outcomes[b];
                outcome->along[axis].estimate =
                    figures_quotient(&first->outcomes[b].figures.rate, &outcome->figures.rate);
                ratios[count++] = &outcome->along[axis];
            }
        }
    }
    study->varies[axis] = groups.count < study->point_count;
    study_judge(ratios, count, study->sampling, study->margin);
    groups_free(&groups);
    free(ratios);
}

Study *study_read(const List *folders, double gate, Error *err)
{
    Study *study = mem_alloc(1, sizeof *study);
    if (!merge_folders(study, folders, err)) {
        study_free(study);
        return NULL;
    }
    const double margin = facts_number(study->manifest, "run", "", "margin");
    study->margin = isnan(margin) ? VERDICT_DEFAULT_MARGIN : margin / 100;
    study->sampling =
        *study_fact(study, "precision") != '\0' ? SAMPLING_SEQUENTIAL : SAMPLING_FIXED;
    study->gate = isnan(gate) ? facts_number(study->manifest, "run", "", "fail_if_slower") : gate;
    for (size_t i = 0; i < study->point_count; i++) {
        const Cell *cell = study->points[i].cell;
        study->protocols_differ |= !str_equal(cell->protocol, study->points[0].cell->protocol);
        study->storage_differs |= !str_equal(cell->storage, study->points[0].cell->storage);
        add_outcomes(study, &study->points[i]);
    }
    compare_builds(study);
    for (Axis axis = 0; axis < AXIS_COUNT; axis++)
        compare_along(study, axis);
    return study;
}

void study_free(Study *study)
{
    if (study == NULL)
        return;
    for (size_t i = 0; i < study->point_count; i++)
        free(study->points[i].outcomes);
    for (size_t i = 0; i < study->record_count; i++)
        record_free(study->records[i]);
    free(study->points);
    free(study->records);
    list_free(&study->missing);
    list_free(&study->doubled);
    list_free(&study->warnings);
    free(study);
}
