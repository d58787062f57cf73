#include "analysis/work.h"

#include "base/number.h"
#include "base/text.h"

bool work_answers_differ(const Result *result, Axis axis)
{
    for (size_t i = 0; i < result->evidence.count; i++) {
        const Fact *fact = &result->evidence.items[i];
        if (str_equal(fact->kind, KIND_ANSWERS) && str_equal(fact->name, FACT_STATEMENT) &&
            (axis == AXIS_NONE || str_equal(fact->item, axis_evidence_item(axis))))
            return true;
    }
    return false;
}

const char *work_idle_round(const Result *result)
{
    const char *round = NULL;
    size_t count = 0;
    for (size_t i = 0; i < result->evidence.count; i++) {
        const Fact *fact = &result->evidence.items[i];
        if (str_equal(fact->name, FACT_REASON) &&
            result_fact_is_of_round(result, fact, KIND_NO_WORK)) {
            round = fact->item;
            count++;
        }
    }
    return 2 * count >= result->sample_count ? round : NULL;
}

WrongRows work_wrong_rows(const Result *result)
{
    WrongRows worst = {0};
    for (size_t i = 0; i < result->evidence.count; i++) {
        const Fact *fact = &result->evidence.items[i];
        if (str_equal(fact->kind, KIND_ACTION_LEFT))
            return (WrongRows){fact->name, number_int_or(fact->value, 0), false};
        const char *start = result_fact_is_of_round(result, fact, KIND_ACTION_ROWS)
                                ? facts_get(&result->evidence, KIND_ACTION_ROWS, "", fact->name)
                                : NULL;
        const int64_t gained = number_int_or(fact->value, 0) - number_int_or(start, 0);
        if (start != NULL && gained < worst.rows)
            worst = (WrongRows){fact->name, gained, true};
    }
    return worst;
}

static List given_up_by(const Result *result)
{
    List lost = {0};
    for (size_t i = 0; i < result->evidence.count; i++) {
        if (str_equal(result->evidence.items[i].kind, KIND_GIVEN_UP))
            list_add(&lost, result->evidence.items[i].value);
    }
    return lost;
}

List work_given_up(const Result *result, const Result *baseline)
{
    const List own = given_up_by(result);
    const List shared = given_up_by(baseline);
    List lost = {0};
    for (size_t i = 0; i < own.count; i++) {
        if (!list_has(&shared, own.items[i]))
            list_add_once(&lost, own.items[i]);
    }
    return lost;
}
