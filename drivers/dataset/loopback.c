#include "dataset/loopback.h"

#include "base/mem.h"
#include "base/text.h"

bool loopback_drop_hosts(PGconn *conn, int64_t patience, Error *err)
{
    char *folder = conn_literal(PQhost(conn));
    char *query = str_format("SELECT format('ALTER SERVER %%I OPTIONS (DROP host)', srvname) "
                             "FROM pg_foreign_server WHERE 'host=' || %s = ANY (srvoptions)",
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
