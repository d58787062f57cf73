#include "dataset/autovacuum.h"

#include "base/assets.h"
#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

char *autovacuum_query(const Pairs *settings, Error *err)
{
    const char *query = file_read_text(assets_path("scripts/sql/autovacuum.sql"), MEGABYTE, err);
    if (query == NULL)
        return NULL;
    Text sql = {0};
    for (const Pair *one = settings->items; one < settings->items + settings->count; one++) {
        if (str_starts_with(one->name, "autovacuum"))
            text_addf(&sql, "SELECT set_config('partbench.' || %s, %s, false);\n",
                      conn_literal(one->name), conn_literal(one->value));
    }
    text_add(&sql, query);
    return text_take(&sql);
}

bool autovacuum_catch_up(PGconn *conn, const Pairs *settings, int64_t patience, Error *err)
{
    const char *query = autovacuum_query(settings, err);
    PGresult *commands = query != NULL ? conn_query(conn, query, patience, err) : NULL;
    bool ok = commands != NULL;
    for (int row = 0; ok && row < PQntuples(commands); row++)
        ok = conn_execute(conn, PQgetvalue(commands, row, 0), patience, err);
    /* Before 15, the counts that a session reads may be half a second old. */
    if (ok && PQntuples(commands) > 0 && PQserverVersion(conn) < 150000)
        ok = conn_execute(conn, "SELECT pg_sleep(0.5)", patience, err);
    PQclear(commands);
    return ok;
}
