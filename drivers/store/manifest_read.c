#include "store/manifest_read.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/text.h"

const char *manifest_workload_fact(const Facts *manifest, const char *kind, const char *workload,
                                   const char *build, size_t index)
{
    char *own = str_format("%s:%s", build, workload);
    const bool has_own = facts_get(manifest, "statement", own, "1") != NULL;
    const char *value =
        facts_get(manifest, kind, has_own ? own : workload, number_int((int64_t)index + 1).text);
    free(own);
    return value;
}

double manifest_planned_rate(const Facts *manifest, const char *workload, const char *build)
{
    double rate = fmax(facts_number(manifest, "run", "", "rate"), 0);
    for (size_t i = 0;; i++) {
        const char *own = manifest_workload_fact(manifest, "rate", workload, build, i);
        if (own == NULL)
            return rate;
        rate += strtod(own, NULL);
    }
}
