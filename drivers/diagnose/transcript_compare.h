/* Finds the first difference between two transcripts that two correct builds could not show. */
#ifndef PARTBENCH_DIAGNOSE_TRANSCRIPT_COMPARE_H
#define PARTBENCH_DIAGNOSE_TRANSCRIPT_COMPARE_H

#include "diagnose/transcript.h"
#include "store/sample.h"

/* As answers_differ(). */
bool transcripts_differ(const Transcript *baseline, const Transcript *baseline_again,
                        const Transcript *other, Facts *evidence);

#endif
