/*
 * Two designs may rightly choose other rows, as under LIMIT, and their results are then not
 * compared. This finds where they do not even touch as many.
 */
#ifndef PARTBENCH_ANSWERS_ROW_COUNTS_H
#define PARTBENCH_ANSWERS_ROW_COUNTS_H

#include "answers/transcript.h"

/* `again` is the baseline's second transcript, or NULL. It must agree with the first. */
typedef struct {
    const Transcript *baseline;
    const Transcript *again;
    const Transcript *other;
} Transcripts;

/*
 * Whether one side always starts by touching the same number of rows in that part of a statement,
 * and the other never that number. Gives the first run of it on the baseline and on the other.
 */
bool row_counts_differ(Transcripts sides, size_t statement, size_t part, SqlSpan sql,
                       const Execution *first[2]);
/* The other side's table, if it ends with more or fewer rows than chance explains. Else NULL. */
const TableRows *row_counts_other_table(Transcripts sides, const TableRows *table);

#endif
