/* Takes away, for a while, whatever would object to a table's rows being replaced or react to it.
 */
#ifndef PARTBENCH_DATASET_CONSTRAINTS_H
#define PARTBENCH_DATASET_CONSTRAINTS_H

#include "server/conn.h"

/*
 * Drops the foreign keys from and to the relations whose OIDs are given, and their checks and
 * NOT NULL constraints that are NOT VALID, and turns off their triggers. Adds the commands that
 * undo it to `undo`, each with another to try if it fails, or "".
 */
MUST_CHECK bool constraints_suspend(PGconn *conn, const List *relations, int64_t patience,
                                    Pairs *undo, Error *err);
/* Runs as many of them as it can. A foreign key that no longer holds comes back NOT VALID. */
MUST_CHECK bool constraints_restore(PGconn *conn, const Pairs *undo, int64_t patience, Error *err);

#endif
