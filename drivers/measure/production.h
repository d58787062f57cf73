/*
 * --production: gives each server buffers in proportion to its tables, and keeps the kernel's cache
 * from serving the rest. The buffers then stand for all of production's memory.
 */
#ifndef PARTBENCH_MEASURE_PRODUCTION_H
#define PARTBENCH_MEASURE_PRODUCTION_H

#include "measure/run_state.h"

/* Refuses, before any design is built, tables of this size that cannot be scaled for `parts`. */
MUST_CHECK bool production_check(const RunState *run, int64_t bytes, int32_t parts, Error *err);
/* Fills in the run's `scaled_memory`, for the arms that have their tables. */
MUST_CHECK bool production_scale_memory(RunState *run, Error *err);
/* Whether it replaces that setting's value. */
bool production_sets(const Config *config, const char *name);
void production_add_settings(const RunState *run, const Arm *arm, Pairs *settings);
/* For a server whose work is not timed. */
void production_allow_cache(Pairs *settings);

#endif
