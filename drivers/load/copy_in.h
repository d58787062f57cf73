/* Sends the rows of a script's COPY FROM STDIN over a connection that never blocks. */
#ifndef PARTBENCH_LOAD_COPY_IN_H
#define PARTBENCH_LOAD_COPY_IN_H

#include <libpq-fe.h>

#include "base/text.h"

typedef struct {
    const Text *rows; /* NULL when there are none, or once their end is sent */
    size_t sent;
} CopyIn;

/* Hands libpq the next of the rows, or their end. The caller flushes. */
MUST_CHECK bool copy_in_send(CopyIn *copy, PGconn *conn, Error *err);
/* Fills in the error for a COPY that no rows of a script go with, and gives false. */
bool copy_in_refuse(Error *err);

#endif
