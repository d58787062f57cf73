/* Finds the first difference between two transcripts that two correct builds could not show. */
#ifndef PARTBENCH_ANSWERS_TRANSCRIPT_COMPARE_H
#define PARTBENCH_ANSWERS_TRANSCRIPT_COMPARE_H

#include "answers/transcript.h"
#include "store/sample.h"

/* As answers_differ_by_design(), or with "" for `item` as answers_differ(). */
bool transcripts_differ(const Transcript *baseline, const Transcript *baseline_again,
                        const Transcript *other, const char *item, Facts *evidence);

#endif
