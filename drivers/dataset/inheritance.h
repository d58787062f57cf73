/*
 * For each new partition the server reads the bounds of all the earlier ones, which is nine tenths
 * of the time for 10000. It finds them through pg_inherits. So their rows are kept out of that
 * catalog while the rest are made, and the server then checks no bound against theirs.
 * Only for a cluster of our own that nothing else is using.
 */
#ifndef PARTBENCH_DATASET_INHERITANCE_H
#define PARTBENCH_DATASET_INHERITANCE_H

#include "base/text.h"
#include "server/conn.h"

/* Moves the rows of leaf tables and their indexes from pg_inherits to the end of `rows`. */
MUST_CHECK bool inheritance_remove(PGconn *conn, Text *rows, int64_t patience, Error *err);
/* Puts them back in their order. A session sees them once it has added another partition. */
MUST_CHECK bool inheritance_restore(PGconn *conn, const Text *rows, int64_t patience, Error *err);

#endif
