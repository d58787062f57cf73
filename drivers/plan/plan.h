/* Everything that a run will do, read and checked before any server starts. It never changes. */
#ifndef PARTBENCH_PLAN_PLAN_H
#define PARTBENCH_PLAN_PLAN_H

#include "builds/build.h"
#include "plan/comparison.h"

typedef struct {
    const Config *config;
    BuildChoices builds;
    Matrix matrix;
    Arms arms;
    ComparedAxes axes;
    Comparisons comparisons;
    int32_t shard; /* ours, from 1 */
    int32_t shard_count;
    int64_t setup_patience; /* ns, after which a server that builds tables counts as hung */
    List warnings;
} Plan;

/* Free it after a failure too. */
MUST_CHECK bool plan_make(Plan *plan, const Config *config, Error *err);
void plan_free(Plan *plan);

/* The shard that measures a comparison, from 1. */
int32_t plan_shard_of(const Plan *plan, size_t comparison);
/* Whether the setup decides the partition count, so that it is known only from the tables. */
bool plan_finds_parts(const Plan *plan);
SourceOptions plan_source_options(const Plan *plan);

#endif
