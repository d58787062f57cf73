/* Everything that a run reads, loaded and checked before any server starts. */
#ifndef PARTBENCH_PLAN_INPUTS_H
#define PARTBENCH_PLAN_INPUTS_H

#include "dataset/spec.h"
#include "plan/build_choice.h"
#include "plan/matrix.h"
#include "plan/workload.h"

/* What a cell of the matrix is made from. */
typedef struct {
    MatrixCell *planned;
    const Workload *workload;
    size_t spec;
    int32_t parts; /* the value of :parts, or MATRIX_PARTS_UNKNOWN for none */
} Job;

typedef struct {
    const Config *config;
    BuildChoices builds;
    Matrix matrix;
    Workload *workloads;
    size_t workload_count;
    DatasetSpec **specs; /* no two alike */
    size_t dataset_spec_count;
    Job *jobs;              /* one for each cell of the matrix */
    int64_t setup_patience; /* ns, after which a server that builds tables counts as hung */
    List warnings;
} Inputs;

/* Free them after a failure too. */
MUST_CHECK bool inputs_load(Inputs *inputs, const Config *config, Error *err);
void inputs_free(Inputs *inputs);

/* The caller's variables for a job's script: parts, rows, and --define's. */
Pairs inputs_variables(const Inputs *inputs, const Job *job);
MUST_CHECK Program *inputs_program(const Inputs *inputs, const Job *job, Error *err);
bool inputs_job_is_ours(const Inputs *inputs, const Job *job);
/* Adds a warning, and shows it, unless it is there already. It takes over the string. */
void inputs_warn(Inputs *inputs, char *warning);

#endif
