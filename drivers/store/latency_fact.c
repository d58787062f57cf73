#include "store/latency_fact.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"

#define MAXIMUM "max="

void latency_fact_set(Facts *facts, const char *kind, const char *item, const char *name,
                      const Histogram *histogram)
{
    Text value = {0};
    text_addf(&value, MAXIMUM "%s ", number_int(histogram_max(histogram)).text);
    histogram_encode(histogram, &value);
    if (histogram->count > 0)
        facts_set(facts, kind, item, name, text_string(&value));
}

void latency_fact_merge(Histogram *into, const Fact *fact)
{
    if (!str_starts_with(fact->value, MAXIMUM))
        return;
    char *end = NULL;
    const int64_t maximum = strtoll(fact->value + strlen(MAXIMUM), &end, 10);
    if (*end == ' ' && histogram_decode(into, end + 1))
        into->max = number_max(into->max, maximum);
}
