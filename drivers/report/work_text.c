#include "report/work_text.h"

#include <stdlib.h>

#include "analysis/work.h"
#include "base/mem.h"
#include "report/labels.h"

#define MOST_SHOWN 2
#define MOST_IDLE_STATEMENTS 5

static void add_difference(Document *document, const Facts *evidence, const char *item,
                           const char *baseline, const char *arm)
{
    const char *const lines[][2] = {{FACT_STATEMENT, "statement"},
                                    {FACT_VALUES, "with"},
                                    {FACT_BASELINE, baseline},
                                    {FACT_ANSWER, arm}};
    Text code = {0};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *value = facts_get(evidence, KIND_ANSWERS, item, lines[i][0]);
        if (value != NULL && value[0] != '\0')
            text_addf(&code, "%s%s: %s", code.length > 0 ? "\n" : "", lines[i][1], value);
    }
    document_add_owned(document, BLOCK_CODE, text_take(&code));
}

static void add_answers(Document *document, const Analysis *analysis, const Ratio *ratio)
{
    const bool builds = ratio->axis == AXIS_BUILD;
    const char *baseline = builds ? analysis->builds->items[0] : label_baseline(ratio);
    const char *arm = builds ? analysis->builds->items[ratio->build]
                             : axis_phrase(ratio->point->cell, ratio->axis);
    document_add_owned(
        document, BLOCK_WARNING,
        builds
            ? str_format("%s answers otherwise than %s in %s, so its speed there proves nothing.",
                         arm, baseline, cell_name(ratio->point->cell, 0))
            : str_format("%s: the answers differ, so the two do other work and get no verdict.",
                         ratio_describe(analysis, ratio)));
    add_difference(document, &ratio_arm(ratio)->figures.result->evidence,
                   axis_evidence_item(ratio->axis), baseline, arm);
}

static void add_other_answers(Document *document, const Analysis *analysis)
{
    size_t found = 0;
    for (size_t i = 0; i < analysis->ratio_count; i++) {
        const Ratio *ratio = &analysis->ratios[i];
        const Figures *figures = &ratio_arm(ratio)->figures;
        if (ratio->metric == METRIC_TPS && !ratio->repeated && figures->ok &&
            work_answers_differ(figures->result, ratio->axis) && found++ < MOST_SHOWN)
            add_answers(document, analysis, ratio);
    }
    if (found > MOST_SHOWN)
        document_add_owned(document, BLOCK_NOTE,
                           str_format("So do%s %zu more, which evidence.csv has.",
                                      found == MOST_SHOWN + 1 ? "es" : "", found - MOST_SHOWN));
}

char *work_text_wrong_rows(const ArmAnalysis *arm)
{
    const WrongRows wrong = work_wrong_rows(arm->figures.result);
    const int64_t rows = llabs(wrong.rows);
    if (!arm->warnings.has[WARNING_ACTION_ROWS])
        return NULL;
    if (wrong.under_load)
        return str_format("lost %s row%s of %s under the load", number_int(rows).text,
                          plural((double)rows), wrong.table);
    return str_format("leaves %s %s row%s in %s than another action", number_int(rows).text,
                      wrong.rows < 0 ? "fewer" : "more", plural((double)rows), wrong.table);
}

static void add_wrong_rows(Document *document, const char *name, const ArmAnalysis *arm)
{
    document_add_owned(
        document, BLOCK_WARNING,
        str_format("%s %s, so it has no verdict and no rank. %s", name, work_text_wrong_rows(arm),
                   work_wrong_rows(arm->figures.result).under_load
                       ? "Lock the table before the copy, or copy again what came meanwhile."
                       : "If that is meant, write \"--# rows: any\" in the action."));
}

static void add_idle(Document *document, const char *arms, const Facts *evidence, const char *round)
{
    const bool never = str_equal(facts_get(evidence, KIND_NO_WORK, round, FACT_REASON), "never");
    document_add_owned(
        document, BLOCK_WARNING,
        str_format("This statement %s (%s), so there is no verdict. %s If finding nothing is what "
                   "you measure, write \"--# rows: optional\" in the script.",
                   never ? "touched no rows" : "stopped touching rows", arms,
                   never ? "Give it keys and dates that the tables have."
                         : "Have the script put rows back or roll back, or give it more of them."));
}

/* Each statement once, since it is usually the same in every arm. */
static void add_no_work(Document *document, const Analysis *analysis)
{
    const size_t builds = analysis->builds->count;
    List said = {0};
    for (size_t i = 0; i < analysis->point_count * builds; i++) {
        const CellAnalysis *point = &analysis->points[i / builds];
        const Result *result = point->arms[i % builds].figures.result;
        if (!point->arms[i % builds].warnings.has[WARNING_NO_WORK])
            continue;
        const char *round = work_idle_round(result);
        const char *statement = facts_get(&result->evidence, KIND_NO_WORK, round, FACT_STATEMENT);
        if (statement == NULL || !list_add_once(&said, statement) ||
            said.count > MOST_IDLE_STATEMENTS)
            continue;
        add_idle(document, str_format("first seen: %s", arm_describe(analysis, point, i % builds)),
                 &result->evidence, round);
        document_add(document, BLOCK_CODE, statement);
    }
}

void section_work(Document *document, const Analysis *analysis)
{
    const size_t builds = analysis->builds->count;
    add_other_answers(document, analysis);
    for (size_t i = 0; i < analysis->point_count * builds; i++) {
        const CellAnalysis *point = &analysis->points[i / builds];
        if (point->arms[i % builds].warnings.has[WARNING_ACTION_ROWS] &&
            !record_find(point->record, point->cell)->borrowed)
            add_wrong_rows(document, arm_describe(analysis, point, i % builds),
                           &point->arms[i % builds]);
    }
    add_no_work(document, analysis);
}

char *work_text_given_up(const Ratio *ratio)
{
    const List lost =
        work_given_up(ratio_arm(ratio)->figures.result, ratio_baseline_arm(ratio)->figures.result);
    if (lost.count < 2)
        return list_join(&lost, "");
    return str_format("%s and %s", list_join(&(List){lost.items, lost.count - 1}, ", "),
                      lost.items[lost.count - 1]);
}

void work_text_add_given_up(Document *document, const Analysis *analysis, BlockKind kind)
{
    const Axes design = AXES_OF(AXIS_SCHEME) | AXES_OF(AXIS_PARTS);
    Pairs designs = {0}; /* for each list, those that lost it */
    List seen = {0};
    for (size_t i = 0; i < analysis->ratio_count; i++) {
        const Ratio *ratio = &analysis->ratios[i];
        const char *lost = work_text_given_up(ratio);
        if (lost[0] == '\0')
            continue;
        const char *name =
            cell_name(ratio->point->cell, (AXES_OF(AXIS_FIRST_VARIED) - 1) & ~design);
        const char *before = pairs_get(&designs, lost);
        if (list_add_once(&seen, str_format("%s\n%s", name, lost)))
            pairs_set(&designs, lost, before != NULL ? str_format("%s; %s", before, name) : name);
    }
    for (const Pair *one = designs.items; one < designs.items + designs.count; one++)
        document_add_owned(document, kind,
                           str_format("Given up by %s: %s.", one->value, one->name));
}
