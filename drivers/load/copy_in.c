#include "load/copy_in.h"

#include "base/number.h"
#include "server/stream.h"

bool copy_in_send(CopyIn *copy, PGconn *conn, Error *err)
{
    const char *next = text_string(copy->rows) + copy->sent;
    const int length =
        (int)number_min((int64_t)(copy->rows->length - copy->sent), STREAM_COPY_BYTES);
    copy->sent += (size_t)length;
    if (length == 0)
        copy->rows = NULL;
    if ((length > 0 ? PQputCopyData(conn, next, length) : PQputCopyEnd(conn, NULL)) > 0)
        return true;
    conn_describe_failure(conn, NULL, err);
    return false;
}

bool copy_in_refuse(Error *err)
{
    return FAIL_HINT(err, ERROR_SQL, "A script can use a file on the server, or COPY FROM STDIN.",
                     "COPY to or from STDOUT cannot run in a script");
}
