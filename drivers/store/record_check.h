/*
 * Judges what a run's files lack. Where the rest still gives true figures, the record gets a note.
 * Where it might not, as when evidence of differing answers may be gone, the run is refused.
 */
#ifndef PARTBENCH_STORE_RECORD_CHECK_H
#define PARTBENCH_STORE_RECORD_CHECK_H

#include "store/record.h"

MUST_CHECK bool record_check_file(Record *record, const RawFile *file, Error *err);
/* Sets the files against each other. An arm that is ok without any sample becomes unfinished. */
MUST_CHECK bool record_check_whole(Record *record, Error *err);

#endif
