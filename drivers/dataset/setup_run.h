/* Runs a spec's setup files through psql. */
#ifndef PARTBENCH_DATASET_SETUP_RUN_H
#define PARTBENCH_DATASET_SETUP_RUN_H

#include "dataset/tables_job.h"

/* A setup may connect to another database, which `endpoint` then names. */
MUST_CHECK bool setup_run(const TablesJob *job, Pairs *endpoint, Error *err);

#endif
