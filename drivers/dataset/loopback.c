#include "dataset/loopback.h"

#include "base/mem.h"
#include "base/text.h"

bool loopback_drop_hosts(PGconn *conn, const List *allowed, int64_t patience, Error *err)
{
    static const char *const local[][2] = {
        {"localhost", "localhost"}, {"127.0.0.1", "127.0.0.1"}, {"::1", "[::1]"}};
    Text hosts = {0};
    text_add(&hosts, conn_literal(PQhost(conn)));
    for (size_t i = 0; i < COUNT_OF(local); i++) {
        if (!list_has(allowed, local[i][0]) &&
            !list_has(allowed, str_format("%s:%s", local[i][1], PQport(conn))))
            text_addf(&hosts, ", '%s'", local[i][0]);
    }
    char *query = str_format(
        "SELECT format('ALTER SERVER %%I OPTIONS (DROP %%I)', srvname, option_name) "
        "FROM pg_foreign_server JOIN pg_foreign_data_wrapper AS wrapper ON wrapper.oid = srvfdw, "
        "  pg_options_to_table(srvoptions) "
        "WHERE fdwname IN ('postgres_fdw', 'dblink_fdw') AND option_name IN ('host', 'hostaddr') "
        "AND option_value IN (%s) "
        "AND NOT EXISTS (SELECT FROM unnest(srvoptions) AS other "
        "  WHERE other LIKE 'port=%%' AND other <> 'port=' || current_setting('port'))",
        text_string(&hosts));
    PGresult *statements = conn_query(conn, query, patience, err);
    bool ok = statements != NULL;
    for (int row = 0; ok && row < PQntuples(statements); row++)
        ok = conn_execute(conn, PQgetvalue(statements, row, 0), patience, err);
    PQclear(statements);
    return ok;
}
