/* Finds the user's tables in the catalogs of any release, and sets up a session to read them. */
#include "dataset/user_tables.h"

#include "base/mem.h"
#include "base/number.h"
#include "base/text.h"

#define RELATIONS "pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace "

/* pg_partition_tree() is newer than 11, and locks what it lists. */
static const char members_query[] =
    "WITH RECURSIVE tree(top, member, kind) AS ("
    "  SELECT pg_class.oid, pg_class.oid, relkind FROM " RELATIONS
    "  WHERE relkind IN ('r', 'p', 'm') AND NOT relispartition AND relispopulated "
    "  AND " SQL_IS_USER_RELATION
    "  UNION ALL SELECT top, inhrelid, (SELECT relkind FROM pg_class WHERE oid = inhrelid) "
    "  FROM tree JOIN pg_inherits ON inhparent = member WHERE kind = 'p'), "
    "named AS (SELECT tree.*, relname, " SQL_RELATION_NAME "::text COLLATE \"C\" AS name, "
    "  has_table_privilege(member, 'SELECT') AND has_schema_privilege(relnamespace, 'USAGE') "
    "  AS readable FROM " RELATIONS "JOIN tree ON member = pg_class.oid WHERE kind <> 'f') "
    "SELECT member = top, member, kind, name, relname, top::regclass FROM ("
    "  SELECT *, bool_and(readable) OVER tops AS all_readable, "
    "         min(name) FILTER (WHERE member = top) OVER tops AS top_name "
    "  FROM named WINDOW tops AS (PARTITION BY top)) AS members "
    "WHERE all_readable ORDER BY top_name, member <> top, name";

enum { MEMBER_IS_TOP, MEMBER_OID, MEMBER_KIND, MEMBER_NAME, MEMBER_BARE_NAME, MEMBER_TOP_LABEL };

static void add_member(UserTables *tables, const PGresult *members, int row)
{
    const char kind = PQgetvalue(members, row, MEMBER_KIND)[0];
    if (PQgetvalue(members, row, MEMBER_IS_TOP)[0] == 't') {
        UserTable *top = MEM_PUSH(tables->items, tables->count);
        top->name = str_copy(PQgetvalue(members, row, MEMBER_NAME));
        top->bare_name = str_copy(PQgetvalue(members, row, MEMBER_BARE_NAME));
        top->label = str_copy(PQgetvalue(members, row, MEMBER_TOP_LABEL));
        top->is_view = kind == 'm';
        top->oid = number_int_or(PQgetvalue(members, row, MEMBER_OID), 0);
    }
    UserTable *table = &tables->items[tables->count - 1];
    list_add(&table->members, PQgetvalue(members, row, MEMBER_OID));
    if (kind != 'p')
        list_add(&table->leaves, PQgetvalue(members, row, MEMBER_NAME));
}

static bool find_columns(PGconn *conn, int64_t patience, UserTables *tables, Error *err)
{
    Text sql = {0};
    text_addf(&sql,
              "SELECT place - 1, %s, typname || coalesce('(' || nullif(atttypmod, -1) || ')', ''), "
              "%s FROM unnest('{",
              SQL_QUOTED("attname"),
              PQserverVersion(conn) >= 120000 ? "attgenerated <> ''" : "false");
    for (size_t i = 0; i < tables->count; i++)
        text_addf(&sql, "%s%s", i > 0 ? "," : "", number_int(tables->items[i].oid).text);
    text_add(&sql, "}'::oid[]) WITH ORDINALITY AS tops (top, place) "
                   "JOIN pg_attribute ON attrelid = top JOIN pg_type ON pg_type.oid = atttypid "
                   "WHERE attnum > 0 AND NOT attisdropped ORDER BY place, attnum");
    PGresult *columns = conn_query(conn, text_string(&sql), patience, err);
    for (int row = 0; tables->count > 0 && row < PQntuples(columns); row++) {
        UserTable *table = &tables->items[number_int_or(PQgetvalue(columns, row, 0), 0)];
        UserColumn *column = MEM_PUSH(table->columns, table->column_count);
        column->name = str_copy(PQgetvalue(columns, row, 1));
        column->type = str_copy(PQgetvalue(columns, row, 2));
        column->generated = PQgetvalue(columns, row, 3)[0] == 't';
    }
    PQclear(columns);
    return columns != NULL;
}

bool user_tables_find(PGconn *conn, int64_t patience, UserTables *tables, Error *err)
{
    PGresult *members = conn_query(conn, members_query, patience, err);
    for (int row = 0; row < PQntuples(members); row++)
        add_member(tables, members, row);
    PQclear(members);
    return members != NULL && find_columns(conn, patience, tables, err);
}

void user_tables_settings(PGconn *conn, Pairs *settings)
{
    static const char *const fixed[][2] = {
        {"extra_float_digits", "0"},
        {"DateStyle", "ISO, YMD"},
        {"IntervalStyle", "postgres"},
        {"TimeZone", "GMT"}, /* the one zone that needs no file */
        {"bytea_output", "hex"},
        {"lc_monetary", "C"},
        {"xmloption", "content"},
        {"array_nulls", "on"},
        {"synchronize_seqscans", "off"},
        {"enable_seqscan", "on"},
        {"enable_indexonlyscan", "off"},
        {"max_parallel_workers_per_gather", "0"},
        {"jit", "off"},
        {"statement_timeout", "0"},
    };
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        pairs_set(settings, fixed[i][0], fixed[i][1]);
    const char *encoding = PQparameterStatus(conn, "server_encoding");
    pairs_set(settings, "client_encoding", encoding != NULL ? encoding : "UTF8");
}

bool user_tables_set(PGconn *conn, const Pairs *settings, int64_t patience, Pairs *before,
                     Error *err)
{
    Text sql = {0};
    text_add(&sql, "SELECT name, current_setting(name), set_config(name, value, false) "
                   "FROM (VALUES ");
    for (size_t i = 0; i < settings->count; i++) {
        char *value = conn_literal(settings->items[i].value);
        text_addf(&sql, "%s('%s', %s)", i > 0 ? ", " : "", settings->items[i].name, value);
    }
    text_add(&sql, ") AS settings (name, value)");
    return conn_pairs(conn, text_string(&sql), patience, before, err);
}

bool user_tables_reset(PGconn *conn, Pairs *before, int64_t patience, bool ok, Error *err)
{
    Error later;
    Pairs ours = {0};
    const bool reset = before->count == 0 || PQtransactionStatus(conn) != PQTRANS_IDLE ||
                       user_tables_set(conn, before, patience, &ours, ok ? err : &later);
    *before = (Pairs){0};
    return ok && reset;
}
