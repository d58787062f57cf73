/* How large an arm's data is, and how much of it had to be read into the server's buffers. */
#ifndef PARTBENCH_DIAGNOSE_BLOCKS_READ_H
#define PARTBENCH_DIAGNOSE_BLOCKS_READ_H

#include "diagnose/target.h"

/* Adds the size of its tables and indexes to the evidence. */
MUST_CHECK bool blocks_note_data_size(const Target *target, Error *err);
/*
 * The count of its database so far, of which only a difference means anything. The clients must be
 * idle. It is NAN where the server does not count. Before release 15 the count takes over a second
 * to arrive, so there it is NAN too, unless `patient`.
 */
MUST_CHECK bool blocks_read_so_far(const Target *target, bool patient, double *blocks, Error *err);
/* Has the idle clients report their counts. Before release 15 that takes over a second. */
MUST_CHECK bool blocks_await_counts(const Target *target, Error *err);
/* Comes first, so that the catalog blocks which the question itself reads are not the arm's. */
MUST_CHECK bool blocks_rehearse(const Target *target, bool patient, Error *err);

#endif
