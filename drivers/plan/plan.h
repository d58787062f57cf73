/* Everything that a run will do, read and checked before any server starts. It never changes. */
#ifndef PARTBENCH_PLAN_PLAN_H
#define PARTBENCH_PLAN_PLAN_H

#include "builds/build.h"
#include "plan/comparison.h"

typedef struct {
    const Config *config;
    BuildChoices builds;
    Survey survey;
    Matrix matrix;
    Arms arms;
    ComparedAxes axes;
    Comparisons comparisons;
    int32_t shard; /* ours, from 1 */
    int32_t shard_count;
    int64_t setup_patience; /* ns, after which a server that builds tables counts as hung */
    List warnings;
} Plan;

MUST_CHECK bool plan_make(Plan *plan, const Config *config, Error *err);

/* Whether designs or a log must be fitted to what the setup holds, which takes a server to tell. */
bool plan_needs_survey(const Plan *plan);
/* The plan that takes the place of `first`, once what `survey` lacked is known. */
MUST_CHECK bool plan_make_again(Plan *plan, const Plan *first, const Survey *survey, Error *err);
/* Whether the run is to choose among designs: it has one build, one workload and no action. */
bool plan_chooses_design(const Plan *plan);

/* The shard that measures a comparison, from 1. */
int32_t plan_shard_of(const Plan *plan, size_t comparison);
/* Whether the setup decides the partition count, so that it is known only from the tables. */
bool plan_finds_parts(const Plan *plan);
SourceOptions plan_source_options(const Plan *plan);

#endif
