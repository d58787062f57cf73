/*
 * Takes what is private out of a run's facts and messages: as they are saved, or, for a run that
 * was saved without masking, as they are read for a report. docs/safety.md has the rules.
 */
#ifndef PARTBENCH_STORE_MASKING_H
#define PARTBENCH_STORE_MASKING_H

#include "store/record.h"

typedef struct Masking Masking;

/* For the run of this manifest, which may itself have been masked. */
Masking *masking_new(const Facts *manifest);
/* From now on their hidden values are hidden in any text too. `lead` is ":" for variables. */
void masking_add_values(Masking *masking, const char *lead, const Pairs *values);
/* False if the run has only our own SQL and no hidden value, so that its text stays whole. */
bool masking_hides_text(const Masking *masking);

const Facts *masking_manifest(const Masking *masking);
Facts masking_evidence(const Masking *masking, const char *build, const Facts *evidence);
/* A message of our own, and a log. See server/mask.h. */
char *masking_message(const Masking *masking, const char *message);
char *masking_log(const Masking *masking, const char *log);

/*
 * Gives the cells new `settings`, with a numbered mask for each hidden value of an axis. `is_shown`
 * takes a setting's name or a :variable's, and its value. NULL stands for the usual rule.
 */
void masking_cells(Cell *cells, size_t count, bool (*is_shown)(const char *, const char *));

/* Whether the run's files were masked when they were saved. */
bool masking_was_applied(const Facts *manifest);
/* Whether an option, a setting or a variable of a masked manifest is hidden. */
bool masking_hid_values(const Facts *manifest);
/* Masks a run that was saved without. It can then be reported on, but not resumed. */
void masking_apply(Record *record);

#endif
