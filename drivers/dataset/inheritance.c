#include "dataset/inheritance.h"

#include <stdlib.h>

/* Whole rows as text, since the catalog's columns differ between releases. */
static const char remove_query[] =
    "WITH removed AS (DELETE FROM pg_inherits"
    "  WHERE (SELECT relkind FROM pg_class WHERE oid = inhrelid) IN ('r', 'i')"
    "  RETURNING inhrelid, pg_inherits::text AS line) "
    "SELECT line FROM removed ORDER BY inhrelid";

bool inheritance_remove(PGconn *conn, Text *rows, int64_t patience, Error *err)
{
    PGresult *result = conn_query(conn, remove_query, patience, err);
    const bool ok = result != NULL;
    for (int32_t row = 0; row < PQntuples(result); row++)
        text_addf(rows, "%s%s", rows->length > 0 ? " " : "", PQgetvalue(result, row, 0));
    PQclear(result);
    return ok;
}

bool inheritance_restore(PGconn *conn, const Text *rows, int64_t patience, Error *err)
{
    char *literal = conn_literal(text_string(rows));
    char *insert = str_format("INSERT INTO pg_inherits SELECT (line::pg_inherits).* "
                              "FROM unnest(string_to_array(%s, ' ')) AS line",
                              literal);
    /* Emptied first, so that the catalog and its indexes grow just as they would have. */
    return conn_execute(conn, "VACUUM FULL pg_inherits", patience, err) &&
           conn_execute(conn, insert, patience, err);
}
