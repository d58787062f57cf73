/* Suspends constraints and triggers with commands that a table's owner may give. */
#include "dataset/constraints.h"

#include "base/text.h"

/* TRUNCATE refuses a table that a foreign key refers to, even with its triggers off. */
static const char constraints_query[] =
    "SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname), addition, "
    "       CASE WHEN convalidated THEN addition || ' NOT VALID' END "
    "FROM pg_constraint, format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, "
    "                           conname, pg_get_constraintdef(oid)) AS addition "
    "WHERE (contype = 'f' AND conparentid = 0 OR "
    "       contype IN ('c', 'n') AND NOT convalidated AND coninhcount = 0) "
    "AND (conrelid IN (TABLE relations) OR confrelid IN (TABLE relations)) ORDER BY oid";

/*
 * Those on INSERT (4) or TRUNCATE (32) that would fire in this session. Before 15, a partition's
 * copy of a row trigger (1) counts as internal, which only a superuser may turn off. So the
 * partitioned table's own trigger is dropped there, and its copies with it.
 */
static const char triggers_query[] =
    "SELECT CASE WHEN dropped THEN format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass) "
    "            ELSE format(alteration, tgrelid::regclass, 'DISABLE', tgname) END, "
    "       CASE WHEN dropped THEN pg_get_triggerdef(pg_trigger.oid) || ';' ELSE '' END || "
    "       format(alteration, tgrelid::regclass, CASE tgenabled WHEN 'A' THEN 'ENABLE ALWAYS' "
    "              WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE' END, tgname), '' "
    "FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid, "
    "LATERAL (SELECT relkind = 'p' AND tgtype & 1 <> 0 AND "
    "                current_setting('server_version_num')::int < 150000) AS way (dropped), "
    "LATERAL (SELECT CASE WHEN dropped THEN 'ALTER TABLE %s %s TRIGGER %I' "
    "                ELSE 'ALTER TABLE ONLY %s %s TRIGGER %I' END) AS command (alteration) "
    "WHERE NOT tgisinternal AND tgtype & 36 <> 0 AND tgrelid IN (TABLE relations) "
    "AND tgenabled::text IN ('A', CASE current_setting('session_replication_role') "
    "                             WHEN 'replica' THEN 'R' ELSE 'O' END) ORDER BY pg_trigger.oid";

static bool suspend(PGconn *conn, const char *relations, const char *query, int64_t patience,
                    Pairs *undo, Error *err)
{
    char *sql = str_format("WITH relations AS (SELECT unnest('{%s}'::oid[])) %s", relations, query);
    PGresult *commands = conn_query(conn, sql, patience, err);
    bool ok = commands != NULL;
    for (int row = 0; ok && row < PQntuples(commands); row++) {
        ok = conn_execute(conn, PQgetvalue(commands, row, 0), patience, err);
        if (ok)
            pairs_set(undo, PQgetvalue(commands, row, 1), PQgetvalue(commands, row, 2));
    }
    PQclear(commands);
    return ok;
}

bool constraints_suspend(PGconn *conn, const List *relations, int64_t patience, Pairs *undo,
                         Error *err)
{
    char *oids = list_join(relations, ",");
    return suspend(conn, oids, constraints_query, patience, undo, err) &&
           suspend(conn, oids, triggers_query, patience, undo, err);
}

bool constraints_restore(PGconn *conn, const Pairs *undo, int64_t patience, Error *err)
{
    bool ok = true;
    for (size_t i = 0; i < undo->count; i++) {
        const Pair *command = &undo->items[i];
        Error first;
        Error second;
        if (conn_execute(conn, command->name, patience, &first) ||
            (command->value[0] != '\0' && conn_execute(conn, command->value, patience, &second)))
            continue;
        if (ok)
            *err = first;
        ok = false;
    }
    return ok;
}
