/* What a run holds from its start to its end: its builds, datasets, servers and raw files. */
#ifndef PARTBENCH_MEASURE_RUN_STATE_H
#define PARTBENCH_MEASURE_RUN_STATE_H

#include "dataset/dataset_set.h"
#include "plan/plan.h"
#include "server/confinement.h"
#include "server/server_pool.h"
#include "server/settings.h"
#include "store/journal.h"
#include "store/record.h"

/* Beside an arm's clients: one to watch them, and one to create and drop databases. */
#define SPARE_CONNECTIONS 2

typedef struct {
    const Plan *plan;
    const char *folder;
    const Record *saved; /* NULL for a new run */
    Scratch *scratch;
    Confinement confinement;
    /* These three have an item for each build. */
    Installation **installations;
    BuildSettings *settings;
    int64_t *free_connections; /* on a running server */
    ServerPool servers;
    int64_t memory_limit; /* for each server; 0 for none */
    char *pgbench;        /* for --driver pgbench: one program for all builds */
    char *pgbench_version;

    DatasetSet datasets;
    const DatasetUse **tables;    /* for each of the plan's arms, or NULL where it needs none */
    Cell *cells;                  /* the plan's, each with its partition count known */
    int64_t *scaled_memory;       /* for each of the plan's arms; 0 without --production */
    const char *uncached_library; /* for its servers, where some build has no direct I/O */
    Status *statuses;             /* for each of the plan's arms */
    bool warms_by_load;           /* one of them cannot use pg_prewarm */

    Journal *journal;
    List warnings;
    size_t warnings_saved;
} RunState;

/* Starts no server. End it with run_state_close(). */
RunState run_state_new(const Plan *plan, const char *folder, const Record *saved);
/* Goes on with another plan for the same builds. Nothing may have been measured yet. */
void run_state_take_plan(RunState *run, const Plan *plan);
/* Unless it has done so, finds every build, and proves that it starts under each of the user's
 * settings. */
MUST_CHECK bool run_state_open_builds(RunState *run, Error *err);
void run_state_close(RunState *run);

/* An arm's place in `tables` and `statuses`. */
size_t run_state_index(const RunState *run, const Arm *arm);
/* The arm_settings(), without those that its server cannot be given. */
Pairs run_state_chosen_settings(const RunState *run, const Arm *arm);
/* Asks for an arm's tables, or with `spec` for the base that they are made from. */
void run_state_want_tables(RunState *run, const Arm *arm, const DatasetSpec *spec);
MUST_CHECK bool run_state_build_tables(RunState *run, Error *err);
FoundSizes run_state_found_sizes(const RunState *run, const Arm *arm);

/* Shows a warning about the whole run, unless it has been shown, and keeps it to be saved. */
void run_state_warn(RunState *run, const char *warning);
/* Warns of each, and empties the list. */
void run_state_warn_all(RunState *run, List *warnings);
/* Those that the manifest lacks. The arm only says where the run was. */
MUST_CHECK bool run_state_save_warnings(RunState *run, const Arm *arm, Error *err);

#endif
