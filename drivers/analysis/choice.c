#include "analysis/choice.h"

#include <math.h>

#include "analysis/pairing.h"
#include "analysis/ratios.h"
#include "base/mem.h"
#include "plan/designs.h"
#include "store/manifest_read.h"

/* Of a log's work. What is missing could turn the choice, since it is often all of the writes. */
#define MOST_LOST_SHARE 0.2

static const Result *result_of(const CellAnalysis *point)
{
    return point->arms->figures.result;
}

bool choice_dropped(const ArmAnalysis *arm)
{
    return facts_get(&arm->figures.result->evidence, KIND_CHOICE, "", FACT_DROPPED) != NULL;
}

/* By itself, and so with no correction for other ratios. */
static Ratio ratio_between(const Analysis *analysis, const CellAnalysis *baseline,
                           const CellAnalysis *point, int32_t after_round)
{
    const Result later = pairing_rounds_after(result_of(point), after_round);
    Ratio ratio = {.point = point,
                   .axis = AXIS_PARTS,
                   .baseline = baseline,
                   .metric = analysis->metric,
                   .paired = true,
                   .estimate = pairing_ratio(result_of(baseline), &later, analysis->metric)};
    Ratio *alone[] = {&ratio};
    ratios_judge(alone, 1, analysis, after_round > 0 ? SAMPLING_FIXED : analysis->sampling);
    return ratio;
}

static const char *withheld(const Analysis *analysis, const CellAnalysis *point)
{
    return arm_ratio(point->arms, AXIS_PARTS, analysis->metric)->withheld;
}

static bool does_the_same_work(const CellAnalysis *present, const CellAnalysis *point)
{
    return point->arms->figures.ok && !point->arms->warnings.has[WARNING_DESIGN_ANSWERS] &&
           point->arms->figures.of[FIGURE_FAILED_SHARE] <
               present->arms->figures.of[FIGURE_FAILED_SHARE] + WARNING_FAILED_SHARE;
}

static void find_best(const Analysis *analysis, const CellAnalysis *present, Choice *choice)
{
    for (size_t i = 0; i < choice->rivals.count && !choice->confirmed; i++) {
        const CellAnalysis *point = choice->rivals.points[i];
        if (result_of(point) == result_of(present) || !does_the_same_work(present, point))
            continue;
        const double after = facts_number(&result_of(point)->evidence, KIND_CHOICE, "", FACT_AFTER);
        const Ratio ratio = ratio_between(analysis, present, point, after > 0 ? (int32_t)after : 0);
        choice->confirmed = after > 0;
        if (choice->confirmed ||
            ratio_gain(&ratio).value >
                (choice->best.point != NULL ? ratio_gain(&choice->best).value : 0))
            choice->best = ratio;
    }
}

/* Beside a design that wins, those that may be no worse. Otherwise, those that may yet win. */
static void find_close(const Analysis *analysis, const CellAnalysis *present, Choice *choice)
{
    const bool wins = choice->best.verdict == VERDICT_FASTER;
    choice->close.points = mem_alloc(choice->rivals.count, sizeof(const CellAnalysis *));
    for (size_t i = 0; i < choice->rivals.count; i++) {
        const CellAnalysis *point = choice->rivals.points[i];
        if (point == choice->best.point || result_of(point) == result_of(present) ||
            record_find(point->record, point->cell)->borrowed ||
            !does_the_same_work(present, point) || (wins && choice_dropped(point->arms)))
            continue;
        const Ratio ratio = ratio_between(analysis, wins ? choice->best.point : present, point, 0);
        if (ratio_gain_interval(&ratio).high >= (wins ? 1 : 1 + analysis->margin))
            choice->close.points[choice->close.count++] = point;
    }
}

/* By the place in the whole matrix, so that shards and their merge agree. */
static const char *file_name(const CellAnalysis *present)
{
    size_t number = 1;
    for (const CellRecord *other = present->record->cells; !cell_equal(&other->cell, present->cell);
         other++)
        number += str_equal(other->cell.scheme, present->cell->scheme) &&
                  other->cell.parts == present->cell->parts;
    return number == 1 ? "design.sql" : str_format("design-%zu.sql", number);
}

static Choice choice_among(const Analysis *analysis, Group rivals)
{
    const CellAnalysis *present = rivals.points[0];
    for (size_t i = 1; i < rivals.count; i++) {
        if (design_presence(rivals.points[i]->cell) > design_presence(present->cell))
            present = rivals.points[i];
    }
    Choice choice = {.rivals = rivals, .file = file_name(present), .best.baseline = present};
    int64_t statements[OMISSION_COUNT];
    manifest_log_counts(analysis->manifest, statements);
    if (log_sample_lost_share(statements) > MOST_LOST_SHARE) {
        choice.lost_share = log_sample_lost_share(statements);
        return choice;
    }
    find_best(analysis, present, &choice);
    Ratio *best = &choice.best;
    if (best->point == NULL)
        return choice;
    best->withheld = withheld(analysis, best->point) != NULL ? withheld(analysis, best->point)
                                                             : withheld(analysis, present);
    if (best->withheld != NULL)
        return choice;
    find_close(analysis, present, &choice);
    const Interval gain = ratio_gain_interval(best);
    if (choice.confirmed && best->verdict == VERDICT_FASTER)
        choice.outcome = CHOICE_DESIGN;
    else if (gain.high < 1 + analysis->margin && choice.close.count == 0)
        choice.outcome = CHOICE_AS_IT_IS;
    return choice;
}

Choice *choices_of(const Analysis *analysis, size_t *count)
{
    const bool chooses = *analysis_fact(analysis, FACT_CHOOSES) != '\0';
    const Groups groups = chooses ? groups_along(analysis, DESIGN_AXES) : (Groups){0};
    Choice *choices = mem_alloc(groups.count, sizeof *choices);
    for (*count = 0; *count < groups.count; ++*count)
        choices[*count] = choice_among(analysis, groups.items[*count]);
    return choices;
}
