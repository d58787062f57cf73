/*
 * The rows of a database's user tables, as user_tables.h finds them: whether two databases hold
 * the same, and a way to make them. It works across releases, for a superuser or the tables' owner.
 *
 * The connection must be outside a transaction, and nobody else may be writing. Its settings are
 * left as they were. `patience` is for each statement.
 */
#ifndef PARTBENCH_DATASET_ROWS_H
#define PARTBENCH_DATASET_ROWS_H

#include "server/conn.h"

/*
 * Sets two facts, in hex. "rows" covers all tables' names and rows, and does not depend on their
 * order, on partitioning or on the release. "row_order" also covers each row's place in its table
 * or partition. A float inside an array or another type counts to 15 digits.
 */
MUST_CHECK bool rows_digest(PGconn *conn, int64_t patience, Pairs *facts, Error *err);

/* Writes all rows in physical order, and each sequence's position. A failure leaves no file. */
MUST_CHECK bool rows_dump(PGconn *conn, const char *path, int64_t patience, Error *err);

/*
 * Replaces the rows by those of the file, in the same order, with no trigger or rule firing. It
 * then rebuilds indexes, refreshes materialized views and sets sequences. Vacuum and analyse after
 * it. A materialized view that was stale, or whose query is volatile, may still differ.
 *
 * A table that only one side has is left alone. One whose columns differ is an ERROR_SQL, and
 * nothing has changed then. A later failure leaves some tables replaced, because one transaction
 * could not lock them all.
 */
MUST_CHECK bool rows_load(PGconn *conn, const char *path, int64_t patience, Error *err);

#endif
