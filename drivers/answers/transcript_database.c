/*
 * Tables are summed here and not by the server. That is quicker than a cryptographic hash in SQL,
 * relies on no hash function that a patch may change, and gives floats their tolerance.
 */
#include "answers/transcript_database.h"

#include <inttypes.h>

#include "base/mem.h"
#include "base/number.h"
#include "base/text.h"
#include "dataset/user_tables.h"
#include "server/stream.h"

#define KEPT_BYTES_EACH (MEGABYTE / 4)

/* From 14 a function's body may be parsed already, and then prosrc is empty. */
static const char definitions_query[] =
    "SELECT 'f', proname, '', CASE WHEN prosrc = '' THEN pg_get_functiondef(oid) ELSE prosrc END "
    "FROM pg_proc WHERE oid >= 16384 "
    "UNION ALL SELECT 'v', relname, '', pg_get_viewdef(ev_class) FROM pg_rewrite "
    "JOIN pg_class ON pg_class.oid = ev_class WHERE pg_rewrite.oid >= 16384 AND ev_type = '1' "
    "UNION ALL SELECT 't', relname, '', prosrc FROM pg_trigger "
    "JOIN pg_class ON pg_class.oid = tgrelid JOIN pg_proc ON pg_proc.oid = tgfoid "
    "WHERE NOT tgisinternal AND (NOT relispartition OR pg_trigger.oid IN "
    "  (SELECT min(oid) FROM pg_trigger GROUP BY tgfoid)) "
    "UNION ALL SELECT 'd', relname, attname, pg_get_expr(adbin, adrelid) FROM pg_attrdef "
    "JOIN pg_class ON pg_class.oid = adrelid AND NOT relispartition "
    "JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum "
    "UNION ALL SELECT DISTINCT 'k', referenced.relname, own.relname, '' FROM pg_constraint "
    "JOIN pg_class referenced ON referenced.oid = confrelid "
    "JOIN pg_class own ON own.oid = conrelid WHERE confdeltype IN ('c', 'n', 'd') "
    "AND conparentid = 0";

bool transcript_add_definitions(Transcript *transcript, PGconn *conn, int64_t timeout, Error *err)
{
    PGresult *result = conn_query(conn, definitions_query, timeout, err);
    for (int row = 0; row < PQntuples(result); row++)
        *MEM_PUSH(transcript->definitions, transcript->definition_count) = (Definition){
            (DefinitionKind)PQgetvalue(result, row, 0)[0], str_copy(PQgetvalue(result, row, 1)),
            str_copy(PQgetvalue(result, row, 2)), str_copy(PQgetvalue(result, row, 3))};
    PQclear(result);
    return result != NULL;
}

bool transcript_next_xid(PGconn *conn, int64_t timeout, int64_t *xid, Error *err)
{
    double value = 0;
    const bool ok = conn_number(conn, "SELECT txid_snapshot_xmax(txid_current_snapshot())", timeout,
                                &value, err);
    *xid = (int64_t)value;
    return ok;
}

/* The last field of each row says whether it was written. */
static bool read_rows(const Stream *stream, const char *sql, QueryResult *rows, const char **values,
                      int64_t *room, Error *err)
{
    if (!stream_sent(stream, PQsendQuery(stream->conn, sql), err))
        return false;
    PQsetSingleRowMode(stream->conn);
    for (PGresult *result; stream_result(stream, &result, err); PQclear(result)) {
        if (result == NULL)
            return true;
        if (PQresultStatus(result) == PGRES_FATAL_ERROR) {
            conn_describe_failure(stream->conn, result, err);
            PQclear(result);
            return false;
        }
        const int count = PQnfields(result) - 1;
        for (int i = (int)rows->columns.count; i < count; i++)
            query_result_add_column(rows, PQfname(result, i), PQftype(result, i));
        for (int row = 0; row < PQntuples(result); row++) {
            for (int i = 0; i < count; i++)
                values[i] = PQgetisnull(result, row, i) ? NULL : PQgetvalue(result, row, i);
            query_result_add_row(rows, values,
                                 PQgetvalue(result, row, count)[0] == 't' ? room : NULL);
        }
    }
    return false;
}

static bool read_table(PGconn *conn, const UserTable *table, int64_t first_xid, int64_t timeout,
                       QueryResult *rows, Error *err)
{
    Text select = {0};
    text_add(&select, "SELECT ");
    for (size_t i = 0; i < table->column_count; i++)
        text_addf(&select, "%s, ", table->columns[i].name);
    text_addf(&select, "age(xmin) <= age('%" PRIu32 "'::xid) FROM ONLY ", (uint32_t)first_xid);
    const char **values = mem_alloc(table->column_count, sizeof *values);
    int64_t room = KEPT_BYTES_EACH;
    Text sql = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < table->leaves.count; i++) {
        text_addf(&sql, "%s%s;", text_string(&select), table->leaves.items[i]);
        if ((i + 1) % LEAVES_PER_TRANSACTION != 0 && i + 1 < table->leaves.count)
            continue;
        const Stream stream = stream_begin(conn, timeout);
        ok = read_rows(&stream, text_string(&sql), rows, values, &room, err);
        text_clear(&sql);
    }
    if (!ok)
        error_context(err, "table %s", table->label);
    rows->has_rows = true;
    query_result_finish(rows);
    return ok;
}

bool transcript_add_tables(Transcript *transcript, PGconn *conn, int64_t first_xid, int64_t timeout,
                           Error *err)
{
    Pairs settings = {0};
    Pairs before = {0};
    UserTables tables = {0};
    user_tables_settings(conn, &settings);
    bool ok = user_tables_set(conn, &settings, timeout, &before, err) &&
              user_tables_find(conn, timeout, &tables, err);
    for (size_t i = 0; ok && i < tables.count; i++) {
        const UserTable *table = &tables.items[i];
        TableRows *read = MEM_PUSH(transcript->tables, transcript->table_count);
        read->name = str_copy(table->bare_name);
        read->label = str_copy(table->label);
        read->is_view = table->is_view;
        ok = read_table(conn, table, first_xid, timeout, &read->rows, err);
    }
    transcript->has_tables = true;
    return ok;
}
