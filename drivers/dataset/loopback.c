#include "dataset/loopback.h"

#include "base/mem.h"
#include "base/text.h"

bool loopback_drop_hosts(PGconn *conn, int64_t patience, Error *err)
{
    char *folder = conn_literal(PQhost(conn));
    char *query = str_format(
        "SELECT format('ALTER SERVER %%I OPTIONS (DROP %%I)', srvname, option_name) "
        "FROM pg_foreign_server JOIN pg_foreign_data_wrapper AS wrapper ON wrapper.oid = srvfdw, "
        "  pg_options_to_table(srvoptions) "
        "WHERE fdwname IN ('postgres_fdw', 'dblink_fdw') AND option_name IN ('host', 'hostaddr') "
        "AND option_value IN (%s, 'localhost', '127.0.0.1', '::1') "
        "AND NOT EXISTS (SELECT FROM unnest(srvoptions) AS other "
        "  WHERE other LIKE 'port=%%' AND other <> 'port=' || current_setting('port'))",
        folder);
    PGresult *statements = conn_query(conn, query, patience, err);
    bool ok = statements != NULL;
    for (int row = 0; ok && row < PQntuples(statements); row++)
        ok = conn_execute(conn, PQgetvalue(statements, row, 0), patience, err);
    PQclear(statements);
    free(query);
    free(folder);
    return ok;
}
