/*
 * Writes a run's raw files. Each call appends whole lines with one write, so a kill loses at most
 * that call, and a failed write is taken back. The manifest's counts of rows are brought up to date
 * before each outcome, and on closing.
 */
#ifndef PARTBENCH_STORE_JOURNAL_H
#define PARTBENCH_STORE_JOURNAL_H

#include "store/entries.h"
#include "store/masking.h"

/* Holds a lock on the folder, so that two runs never write to one. */
typedef struct Journal Journal;

/* Fails, as ERROR_INPUT, unless `folder` is absent or empty and can be written. Changes nothing. */
MUST_CHECK bool journal_check_new(const char *folder, Error *err);
/* Removes what a kill in journal_create() left: raw files with no manifest and no measurement. */
void journal_discard_unopened(const char *folder);
/* Adds format_version to the manifest. */
MUST_CHECK Journal *journal_create(const char *folder, const Facts *manifest,
                                   const PlannedCell *cells, size_t cell_count, Error *err);
/* Opens a run to go on with it, and writes it again in the present format, less any torn line. */
MUST_CHECK Journal *journal_reopen(const char *folder, Error *err);
void journal_close(Journal *journal);
/* Which it applies to the manifest, the evidence and the outcomes. The cells come to it masked. */
Masking *journal_masking(Journal *journal);

/* For a run that chooses its cells as it goes. */
MUST_CHECK bool journal_add_cell(Journal *journal, const PlannedCell *cell, Error *err);
/* Adds facts of our own to the manifest, which must not have them yet. */
MUST_CHECK bool journal_add_facts(Journal *journal, const Facts *facts, Error *err);

typedef struct {
    const Cell *cell;
    const char *build;
    const Sample *sample;
    const Latencies *latencies;
} RoundEntry;

MUST_CHECK bool journal_add_round(Journal *journal, const RoundEntry *entries, size_t count,
                                  Error *err);
MUST_CHECK bool journal_add_series(Journal *journal, const Cell *cell, const char *build,
                                   const SeriesPoint *points, size_t count, Error *err);
/* When a fact is written twice, the later one holds. */
MUST_CHECK bool journal_add_evidence(Journal *journal, const Cell *cell, const char *build,
                                     const Facts *evidence, Error *err);
/* For the whole run. The cell and the build only say where the run was. */
MUST_CHECK bool journal_add_warning(Journal *journal, const Cell *cell, const char *build,
                                    const char *warning, Error *err);
/* Ends one arm. */
MUST_CHECK bool journal_add_outcome(Journal *journal, const Cell *cell, const char *build,
                                    Status status, const char *message, const char *log,
                                    Error *err);
/* Takes back a saved round of one arm, so that readers leave it out. */
MUST_CHECK bool journal_discard_round(Journal *journal, const Cell *cell, const char *build,
                                      int32_t round, const char *reason, Error *err);
/* Fails once the folder's files are no longer the ones that we write to. */
MUST_CHECK bool journal_check_present(const Journal *journal, Error *err);

#endif
