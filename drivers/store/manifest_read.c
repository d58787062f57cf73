#include "store/manifest_read.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/text.h"

const char *manifest_workload_fact(const Facts *manifest, const char *kind, const char *workload,
                                   const char *build, size_t index)
{
    char *own = str_format("%s:%s", build, workload);
    const bool has_own = facts_get(manifest, KIND_STATEMENT, own, "1") != NULL;
    return facts_get(manifest, kind, has_own ? own : workload, number_int((int64_t)index + 1).text);
}

double manifest_planned_rate(const Facts *manifest, const char *workload, const char *build)
{
    double rate = fmax(facts_number(manifest, KIND_RUN, "", FACT_RATE), 0);
    for (size_t i = 0;; i++) {
        const char *own = manifest_workload_fact(manifest, KIND_RATE, workload, build, i);
        if (own == NULL)
            return rate;
        rate += strtod(own, NULL);
    }
}

bool manifest_is_of_review(const Facts *manifest)
{
    return facts_get(manifest, KIND_REVIEW, "", FACT_COUNT) != NULL;
}

bool manifest_review_has_ended(const Facts *manifest)
{
    return facts_get(manifest, KIND_REVIEW, "", FACT_SECONDS) != NULL;
}

void manifest_log_counts(const Facts *manifest, int64_t statements[OMISSION_COUNT])
{
    for (Omission omission = 0; omission < OMISSION_COUNT; omission++)
        statements[omission] =
            number_int_or(facts_get(manifest, KIND_LOG, omission_name(omission), FACT_COUNT), 0);
}
