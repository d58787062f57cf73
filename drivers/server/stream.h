/*
 * Results and COPY data a piece at a time, so that their size does not matter. As in conn.h, each
 * wait gives up when we are interrupted, or once the stream's patience has run out.
 */
#ifndef PARTBENCH_SERVER_STREAM_H
#define PARTBENCH_SERVER_STREAM_H

#include <stdio.h>

#include "base/text.h"
#include "server/conn.h"

/* The server starts on a message of COPY data only once it has all of it. */
#define STREAM_COPY_BYTES 32768

typedef struct {
    PGconn *conn;
    int64_t began;
    int64_t patience;
} Stream;

/* The patience counts from now. */
Stream stream_begin(PGconn *conn, int64_t patience);
/* Takes libpq's answer to a call that sends something, and says why if it refused. */
MUST_CHECK bool stream_sent(const Stream *stream, int accepted, Error *err);
/* What PQgetResult() gives, which may be NULL or an error. */
MUST_CHECK bool stream_result(const Stream *stream, PGresult **result, Error *err);

/* Runs a COPY TO STDOUT, and writes each row with a NUL after it. The caller checks ferror(). */
MUST_CHECK bool stream_copy_out(const Stream *stream, const char *sql, FILE *file, Error *err);

/* Starts a COPY FROM STDIN, which stream_copy_end() must end. */
MUST_CHECK bool stream_copy_in(const Stream *stream, const char *sql, Error *err);
/* Returns once the bytes have left, so pass many rows at once. */
MUST_CHECK bool stream_copy_data(const Stream *stream, const char *bytes, size_t length,
                                 Error *err);
/* Sends all of `rows` and their end, once a result has asked for them. More results follow. */
MUST_CHECK bool stream_copy_rows(const Stream *stream, const Text *rows, Error *err);
/* Without `ok` it abandons the COPY, and leaves the error as it is. */
MUST_CHECK bool stream_copy_end(const Stream *stream, bool ok, Error *err);

#endif
