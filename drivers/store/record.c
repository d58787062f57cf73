#include "store/record.h"

#include "base/mem.h"
#include "base/number.h"
#include "base/text.h"

static int compare_to_cell(const void *cell, const void *entry)
{
    return cell_compare(cell, &(*(CellRecord *const *)entry)->cell);
}

const CellRecord *record_find(const Record *record, const Cell *cell)
{
    CellRecord *const *found =
        bsearch(cell, record->sorted, record->cell_count, sizeof(CellRecord *), compare_to_cell);
    return found != NULL ? *found : NULL;
}

static int compare_to_round(const void *round, const void *sample)
{
    return *(const int32_t *)round - ((const Sample *)sample)->round;
}

const Sample *result_round(const Result *result, int32_t round)
{
    return result->sample_count == 0 ? NULL
                                     : bsearch(&round, result->samples, result->sample_count,
                                               sizeof(Sample), compare_to_round);
}

bool result_fact_is_of_round(const Result *result, const Fact *fact, const char *kind)
{
    return str_equal(fact->kind, kind) &&
           result_round(result, (int32_t)number_int_or(fact->item, 0)) != NULL;
}
