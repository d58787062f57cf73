/* Leaves a user's tables as autovacuum would in time, and no tidier. */
#ifndef PARTBENCH_DATASET_AUTOVACUUM_H
#define PARTBENCH_DATASET_AUTOVACUUM_H

#include "server/conn.h"

/* The SQL whose last statement gives the commands, under those of `settings` that steer it. */
MUST_CHECK char *autovacuum_query(const Pairs *settings, Error *err);
/* The sessions that wrote the rows must have ended, since only then are their counts known. */
MUST_CHECK bool autovacuum_catch_up(PGconn *conn, const Pairs *settings, int64_t patience,
                                    Error *err);

#endif
