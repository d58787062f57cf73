/* Adds to a transcript what its database holds: tables' rows, and the SQL behind names. */
#ifndef PARTBENCH_ANSWERS_TRANSCRIPT_DATABASE_H
#define PARTBENCH_ANSWERS_TRANSCRIPT_DATABASE_H

#include "answers/transcript.h"
#include "server/conn.h"

/* The first transaction id that has not ended. Asking uses none. */
MUST_CHECK bool transcript_next_xid(PGconn *conn, int64_t timeout, int64_t *xid, Error *err);
/* Rows from `first_xid` on count as written. It changes the session's settings. */
MUST_CHECK bool transcript_add_tables(Transcript *transcript, PGconn *conn, int64_t first_xid,
                                      int64_t timeout, Error *err);
MUST_CHECK bool transcript_add_definitions(Transcript *transcript, PGconn *conn, int64_t timeout,
                                           Error *err);

#endif
