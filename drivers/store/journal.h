/*
 * Writes a run's raw files. Each call appends whole lines with one write, so a kill loses at most
 * that call, and a failed write is taken back.
 */
#ifndef PARTBENCH_STORE_JOURNAL_H
#define PARTBENCH_STORE_JOURNAL_H

#include "plan/cell.h"
#include "store/sample.h"

/* Holds a lock on the folder, so that two runs never write to one. */
typedef struct Journal Journal;

/* Fails, as ERROR_INPUT, unless `folder` is absent or empty and can be written. Changes nothing. */
MUST_CHECK bool journal_check_new(const char *folder, Error *err);
/* Removes what a kill in journal_create() left: raw files with no manifest and no measurement. */
void journal_discard_unopened(const char *folder);
/* Adds format_version to the manifest. shards[i] is the shard of cells[i]. */
MUST_CHECK Journal *journal_create(const char *folder, const Facts *manifest, const Cell *cells,
                                   const int32_t *shards, size_t cell_count, Error *err);
/* Opens a run to go on with it, and cuts off any torn last line. */
MUST_CHECK Journal *journal_reopen(const char *folder, Error *err);
void journal_close(Journal *journal);

typedef struct {
    const char *build;
    const Sample *sample;
    const Latencies *latencies;
} RoundEntry;

MUST_CHECK bool journal_add_round(Journal *journal, const Cell *cell, const RoundEntry *entries,
                                  size_t count, Error *err);
/* When a fact is written twice, the later one holds. */
MUST_CHECK bool journal_add_evidence(Journal *journal, const Cell *cell, const char *build,
                                     const Facts *evidence, Error *err);
/* For the whole run. The cell and the build only say where the run was. */
MUST_CHECK bool journal_add_warning(Journal *journal, const Cell *cell, const char *build,
                                    const char *warning, Error *err);
/* Ends one build's part in a cell. */
MUST_CHECK bool journal_add_outcome(Journal *journal, const Cell *cell, const char *build,
                                    Status status, const char *message, const char *log,
                                    Error *err);

#endif
