/* Gathers what may explain an arm's speed. It runs after the slices, so it costs them nothing. */
#ifndef PARTBENCH_DIAGNOSE_EVIDENCE_H
#define PARTBENCH_DIAGNOSE_EVIDENCE_H

#include "diagnose/target.h"

/* Fails unless the server holds exactly the transactions we counted, if the workload can tell. */
MUST_CHECK bool evidence_check_count(const Target *target, int64_t committed, Error *err);
/* A backend's memory, and statements that never found a row. */
void evidence_note_state(const Target *target);
/* Runs that phase for a while, and notes its waits and its WAL. Both times are in seconds. */
MUST_CHECK bool evidence_sample_load(const Target *target, Phase phase, double time, double latency,
                                     Error *err);
/* Locks and plans. What a script does not allow is left out. */
MUST_CHECK bool evidence_probe(const Target *target, Error *err);

#endif
