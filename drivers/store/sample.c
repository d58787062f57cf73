#include "store/sample.h"

#include <math.h>

#include "base/mem.h"
#include "base/number.h"

const char *status_name(Status status)
{
    static const char *const names[] = {
        [STATUS_UNFINISHED] = "unfinished", [STATUS_OK] = "ok",
        [STATUS_TIMEOUT] = "timeout",       [STATUS_OUT_OF_MEMORY] = "out-of-memory",
        [STATUS_CRASHED] = "crashed",       [STATUS_FAILED] = "failed",
    };
    return names[status];
}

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

void facts_free(Facts *facts)
{
    for (size_t i = 0; i < facts->count; i++) {
        free(facts->items[i].kind);
        free(facts->items[i].item);
        free(facts->items[i].name);
        free(facts->items[i].value);
    }
    free(facts->items);
    *facts = (Facts){0};
}
