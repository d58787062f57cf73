/* rows digest CONNINFO, rows dump CONNINFO FILE, rows load CONNINFO FILE: calls dataset/rows.h. */
#include <stdio.h>
#include <stdlib.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "dataset/rows.h"

#define PATIENCE (120 * NS_PER_S)

static bool call(PGconn *conn, const char *verb, const char *path, Error *err)
{
    if (str_equal(verb, "dump"))
        return rows_dump(conn, path, PATIENCE, err);
    if (str_equal(verb, "load"))
        return rows_load(conn, path, PATIENCE, err);
    Pairs facts = {0};
    const bool ok = rows_digest(conn, PATIENCE, &facts, err);
    if (ok)
        printf("%s %s\n", pairs_get(&facts, "rows"), pairs_get(&facts, "row_order"));
    return ok;
}

/* The caller's text of all the session's settings, or NULL. */
static char *settings_of(PGconn *conn, Error *err)
{
    PGresult *result = conn_query(
        conn, "SELECT string_agg(setting, ' ' ORDER BY name) FROM pg_settings", PATIENCE, err);
    char *settings = result != NULL ? str_copy(PQgetvalue(result, 0, 0)) : NULL;
    PQclear(result);
    return settings;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    Error err;
    Pairs endpoint = {0};
    interrupt_install();
    pairs_set(&endpoint, "dbname", argv[2]);
    PGconn *conn = conn_open(&endpoint, PATIENCE, &err);
    char *before = conn != NULL ? settings_of(conn, &err) : NULL;
    const bool called = before != NULL && call(conn, argv[1], argv[3], &err);
    char *after = called ? settings_of(conn, &err) : NULL;
    const bool ok = after != NULL && (str_equal(before, after) ||
                                      FAIL(&err, ERROR_SYSTEM, "the session's settings changed"));
    if (!ok)
        fprintf(stderr, "%s%s\n%s\n", err.kind == ERROR_SQL ? "SQL: " : "", err.message,
                err.detail);
    PQfinish(conn);
    return !ok;
}
