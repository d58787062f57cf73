#include "store/facts.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/number.h"
#include "base/text.h"

static Fact *find(const Facts *facts, const char *kind, const char *item, const char *name)
{
    for (size_t i = 0; i < facts->count; i++) {
        Fact *fact = &facts->items[i];
        if (str_equal(fact->name, name) && str_equal(fact->item, item) &&
            str_equal(fact->kind, kind))
            return fact;
    }
    return NULL;
}

void facts_set(Facts *facts, const char *kind, const char *item, const char *name,
               const char *value)
{
    Fact *fact = find(facts, kind, item, name);
    if (fact == NULL) {
        fact = MEM_PUSH(facts->items, facts->count);
        *fact = (Fact){.kind = str_copy(kind), .item = str_copy(item), .name = str_copy(name)};
    }
    str_assign(&fact->value, value != NULL ? value : "");
}

const char *facts_get(const Facts *facts, const char *kind, const char *item, const char *name)
{
    const Fact *fact = find(facts, kind, item, name);
    return fact != NULL ? fact->value : NULL;
}

double facts_number(const Facts *facts, const char *kind, const char *item, const char *name)
{
    const char *text = facts_get(facts, kind, item, name);
    double value = 0;
    return text != NULL && number_parse_real(text, &value) ? value : NAN;
}

void facts_set_real(Facts *facts, const char *kind, const char *item, const char *name,
                    double value)
{
    if (!isnan(value))
        facts_set(facts, kind, item, name, number_real(value).text);
}

void facts_set_pairs(Facts *facts, const char *kind, const char *item, const Pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++)
        facts_set(facts, kind, item, pairs->items[i].name, pairs->items[i].value);
}

static int compare_keys(const Fact *a, const Fact *b)
{
    int order = strcmp(a->kind, b->kind);
    order = order != 0 ? order : strcmp(a->item, b->item);
    return order != 0 ? order : strcmp(a->name, b->name);
}

static int compare_facts(const void *a, const void *b)
{
    const Fact *left = *(Fact *const *)a;
    const Fact *right = *(Fact *const *)b;
    const int order = compare_keys(left, right);
    return order != 0 ? order : (left > right) - (left < right);
}

size_t facts_remove_repeats(Facts *facts)
{
    Fact **sorted = mem_alloc(facts->count, sizeof(Fact *));
    for (size_t i = 0; i < facts->count; i++)
        sorted[i] = &facts->items[i];
    qsort(sorted, facts->count, sizeof(Fact *), compare_facts);
    size_t first_repeat = SIZE_MAX;
    for (size_t i = 1, first = 0; i < facts->count; i++) {
        if (compare_keys(sorted[first], sorted[i]) != 0) {
            first = i;
            continue;
        }
        const size_t place = (size_t)(sorted[i] - facts->items);
        first_repeat = place < first_repeat ? place : first_repeat;
        str_assign(&sorted[first]->value, sorted[i]->value);
        *sorted[i] = (Fact){0};
    }
    size_t kept = 0;
    for (size_t i = 0; i < facts->count; i++) {
        if (facts->items[i].kind != NULL)
            facts->items[kept++] = facts->items[i];
    }
    facts->count = kept;
    return first_repeat;
}
