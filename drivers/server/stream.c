/* Reads results and moves COPY data through libpq's calls that do not block. */
#include "server/stream.h"

#include <poll.h>

#include "base/interrupt.h"

Stream stream_begin(PGconn *conn, int64_t patience)
{
    return (Stream){conn, clock_now(), patience};
}

bool stream_sent(const Stream *stream, int accepted, Error *err)
{
    if (accepted <= 0)
        conn_describe_failure(stream->conn, NULL, err);
    return accepted > 0;
}

/* Waits a little for the socket, and reads what has come. */
static bool exchange(const Stream *stream, bool unsent, Error *err)
{
    if (!interrupt_check(err))
        return false;
    if (interrupt_is_overdue(stream->began, stream->patience))
        return FAIL(err, ERROR_TIMEOUT, "the server did not answer within %g s",
                    clock_seconds(stream->patience));
    struct pollfd watched = {.fd = PQsocket(stream->conn),
                             .events = unsent ? POLLIN | POLLOUT : POLLIN};
    return poll(&watched, 1, 50) < 0 || stream_sent(stream, PQconsumeInput(stream->conn), err);
}

bool stream_result(const Stream *stream, PGresult **result, Error *err)
{
    *result = NULL;
    while (PQisBusy(stream->conn)) {
        const int unsent = PQflush(stream->conn);
        if (!stream_sent(stream, unsent >= 0, err))
            return false;
        /* A flush that must wait may itself read the answer. */
        if (PQisBusy(stream->conn) && !exchange(stream, unsent > 0, err))
            return false;
    }
    *result = PQgetResult(stream->conn);
    return true;
}

static bool await_end(const Stream *stream, Error *err)
{
    PGresult *result = conn_await(stream->conn, stream->patience, err);
    PQclear(result);
    return result != NULL;
}

static bool start_copy(const Stream *stream, const char *sql, ExecStatusType wanted, Error *err)
{
    PGresult *result = NULL;
    if (!interrupt_check(err) || !stream_sent(stream, PQsendQuery(stream->conn, sql), err) ||
        !stream_result(stream, &result, err))
        return false;
    const bool ok = PQresultStatus(result) == wanted;
    if (!ok) {
        Error later;
        conn_describe_failure(stream->conn, result, err);
        (void)await_end(stream, &later);
    }
    PQclear(result);
    return ok;
}

bool stream_copy_out(const Stream *stream, const char *sql, FILE *file, Error *err)
{
    if (!start_copy(stream, sql, PGRES_COPY_OUT, err))
        return false;
    for (;;) {
        char *row = NULL;
        const int length = PQgetCopyData(stream->conn, &row, 1);
        if (length < 0)
            return await_end(stream, err);
        if (length > 0)
            fwrite(row, 1, (size_t)length + 1, file);
        else if (!exchange(stream, false, err))
            return false;
        PQfreemem(row);
    }
}

bool stream_copy_in(const Stream *stream, const char *sql, Error *err)
{
    return start_copy(stream, sql, PGRES_COPY_IN, err);
}

bool stream_copy_data(const Stream *stream, const char *bytes, size_t length, Error *err)
{
    const int was_nonblocking = PQisnonblocking(stream->conn);
    PQsetnonblocking(stream->conn, 1);
    bool ok = interrupt_check(err) &&
              stream_sent(stream, PQputCopyData(stream->conn, bytes, (int)length), err);
    for (int unsent; ok && (unsent = PQflush(stream->conn)) != 0;)
        ok = stream_sent(stream, unsent > 0, err) && exchange(stream, true, err);
    PQsetnonblocking(stream->conn, was_nonblocking);
    return ok;
}

bool stream_copy_rows(const Stream *stream, const Text *rows, Error *err)
{
    bool ok = true;
    for (size_t at = 0; ok && at < rows->length; at += STREAM_COPY_BYTES) {
        const size_t left = rows->length - at;
        ok = stream_copy_data(stream, rows->data + at,
                              left < STREAM_COPY_BYTES ? left : STREAM_COPY_BYTES, err);
    }
    return ok && stream_sent(stream, PQputCopyEnd(stream->conn, NULL), err);
}

bool stream_copy_end(const Stream *stream, bool ok, Error *err)
{
    if (ok)
        return stream_sent(stream, PQputCopyEnd(stream->conn, NULL), err) && await_end(stream, err);
    Error later;
    if (err->kind != ERROR_TIMEOUT && PQputCopyEnd(stream->conn, "abandoned") > 0)
        (void)await_end(stream, &later);
    return false;
}
