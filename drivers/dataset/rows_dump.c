/* Writes a database's rows to a file, as rows_file.h lays it out. */
#include "dataset/rows.h"

#include <string.h>

#include "base/mem.h"
#include "base/text.h"
#include "dataset/rows_file.h"
#include "server/stream.h"

static const char sequences_query[] =
    "SELECT " SQL_RELATION_NAME " FROM pg_class JOIN pg_namespace "
    "ON pg_namespace.oid = relnamespace WHERE relkind = 'S' AND " SQL_IS_USER_RELATION
    " AND has_table_privilege(pg_class.oid, 'SELECT') "
    "AND has_schema_privilege(relnamespace, 'USAGE')";

static void put_field(FILE *file, const char *field)
{
    fwrite(field, 1, strlen(field) + 1, file);
}

static void put_list(FILE *file, const List *list)
{
    for (size_t i = 0; i < list->count; i++)
        put_field(file, list->items[i]);
    put_field(file, "");
}

static bool put_sequences(PGconn *conn, FILE *file, int64_t patience, Error *err)
{
    PGresult *names = conn_query(conn, sequences_query, patience, err);
    bool ok = names != NULL;
    for (int row = 0; ok && row < PQntuples(names); row++) {
        const char *name = PQgetvalue(names, row, 0);
        char *sql = str_format("SELECT format('%%L, %%L', last_value, is_called) FROM %s", name);
        PGresult *position = conn_query(conn, sql, patience, err);
        ok = position != NULL;
        put_field(file, name);
        put_field(file, ok ? PQgetvalue(position, 0, 0) : "");
        PQclear(position);
        mem_free(sql);
    }
    put_field(file, "");
    PQclear(names);
    return ok;
}

static void put_tables(FILE *file, const UserTables *tables)
{
    for (size_t i = 0; i < tables->count; i++) {
        const UserTable *table = &tables->items[i];
        List columns = {0};
        rows_file_columns(table, &columns);
        put_field(file, table->name);
        put_list(file, &columns);
        put_list(file, table->is_view ? &(List){0} : &table->leaves);
        list_free(&columns);
    }
    put_field(file, "");
}

static bool put_rows(PGconn *conn, FILE *file, const UserTable *table, int64_t patience, Error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && !ferror(file) && i < table->leaves.count; i++) {
        const Stream stream = stream_begin(conn, patience);
        char *sql = rows_file_copy_command(table, table->leaves.items[i], "TO STDOUT");
        ok = stream_copy_out(&stream, sql, file, err);
        put_field(file, "");
        mem_free(sql);
    }
    if (!ok)
        error_context(err, "table %s", table->label);
    return ok;
}

bool rows_dump(PGconn *conn, const char *path, int64_t patience, Error *err)
{
    FILE *file = fopen(path, "wb");
    if (file == NULL)
        return FAIL_ERRNO(err, "could not create \"%s\"", path);
    Pairs settings = {0};
    Pairs before = {0};
    UserTables tables = {0};
    user_tables_settings(conn, &settings);
    pairs_set(&settings, "extra_float_digits", "3");
    pairs_set(&settings, "row_security", "off"); /* an error is better than rows left out */
    put_field(file, ROWS_FILE_START);
    put_field(file, pairs_get(&settings, "client_encoding"));
    bool ok = user_tables_set(conn, &settings, patience, &before, err) &&
              user_tables_find(conn, patience, &tables, err) &&
              put_sequences(conn, file, patience, err);
    put_tables(file, &tables);
    for (size_t i = 0; ok && i < tables.count; i++)
        ok = tables.items[i].is_view || put_rows(conn, file, &tables.items[i], patience, err);
    put_field(file, ROWS_FILE_END);
    const bool failed = ferror(file) != 0;
    if ((fclose(file) != 0 || failed) && ok)
        ok = FAIL_ERRNO(err, "could not write \"%s\"", path);
    ok = user_tables_reset(conn, &before, patience, ok, err);
    if (!ok)
        remove(path);
    pairs_free(&settings);
    return ok;
}
