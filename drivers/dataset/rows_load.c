/* Replaces a database's rows by those of a file. */
#include "dataset/rows.h"

#include "base/mem.h"
#include "base/text.h"
#include "dataset/constraints.h"
#include "dataset/rows_file.h"
#include "server/stream.h"

#define SEND_BYTES 65536

typedef struct {
    PGconn *conn;
    int64_t patience;
    RowsFile file;
    UserTables tables;
} Load;

static const UserTable *table_named(const Load *load, const char *name)
{
    for (size_t i = 0; i < load->tables.count; i++) {
        if (str_equal(load->tables.items[i].name, name))
            return &load->tables.items[i];
    }
    return NULL;
}

static bool check_columns(const UserTable *table, const DumpedTable *dumped, Error *err)
{
    List columns = {0};
    rows_file_columns(table, &columns);
    const bool ok = lists_equal(&columns, &dumped->columns);
    if (!ok) {
        char *there = list_join(&dumped->columns, ", ");
        char *here = list_join(&columns, ", ");
        error_set(err, ERROR_SQL, "table %s has other columns than the rows to be loaded into it",
                  table->label);
        error_detail(err, "The rows have: %s\nThe table has: %s", there, here);
        mem_free(there);
        mem_free(here);
    }
    list_free(&columns);
    return ok;
}

static size_t batch_end(const List *leaves, size_t first)
{
    const size_t end = first + LEAVES_PER_TRANSACTION;
    return end < leaves->count ? end : leaves->count;
}

static bool run_on_batch(const Load *load, const char *command, const List *leaves, size_t first,
                         Error *err)
{
    Text sql = {0};
    for (size_t i = first; i < batch_end(leaves, first); i++)
        text_addf(&sql, "%s %s;", command, leaves->items[i]);
    const bool ok = conn_execute(load->conn, text_string(&sql), load->patience, err);
    text_free(&sql);
    return ok;
}

static bool run_on_leaves(const Load *load, const char *command, const List *leaves, Error *err)
{
    bool ok = true;
    for (size_t first = 0; ok && first < leaves->count; first += LEAVES_PER_TRANSACTION)
        ok = run_on_batch(load, command, leaves, first, err);
    return ok;
}

/* Copies the rows of the file's next `leaves` leaves into one relation. */
static bool copy_rows(Load *load, const UserTable *table, const char *relation, size_t leaves,
                      Error *err)
{
    const Stream stream = stream_begin(load->conn, load->patience);
    char *sql = rows_file_copy_command(table, relation, "FROM STDIN");
    const bool started = stream_copy_in(&stream, sql, err);
    Text rows = {0};
    bool ok = started;
    while (ok && leaves > 0 && (ok = rows_file_next(&load->file, err))) {
        text_add(&rows, load->file.field);
        leaves -= load->file.field[0] == '\0';
        if (rows.length >= SEND_BYTES || leaves == 0) {
            ok = stream_copy_data(&stream, text_string(&rows), rows.length, err);
            text_clear(&rows);
        }
    }
    text_free(&rows);
    mem_free(sql);
    return started && stream_copy_end(&stream, ok, err);
}

/*
 * COPY keeps the rows' order only in a table that its own transaction has truncated. In any other
 * it looks for free space, and puts short rows into earlier pages.
 */
static bool load_each_leaf(Load *load, const UserTable *table, Error *err)
{
    const List *leaves = &table->leaves;
    bool ok = true;
    for (size_t first = 0; ok && first < leaves->count; first += LEAVES_PER_TRANSACTION) {
        ok = conn_execute(load->conn, "BEGIN", load->patience, err) &&
             run_on_batch(load, "TRUNCATE ONLY", leaves, first, err);
        for (size_t i = first; ok && i < batch_end(leaves, first); i++)
            ok = copy_rows(load, table, leaves->items[i], 1, err);
        ok = ok && conn_execute(load->conn, "COMMIT", load->patience, err);
    }
    Error later;
    if (PQtransactionStatus(load->conn) != PQTRANS_IDLE)
        PQclear(conn_query(load->conn, "ROLLBACK", load->patience, &later));
    return ok;
}

static bool load_through_root(Load *load, const UserTable *table, const List *dumped, Error *err)
{
    bool ok = run_on_leaves(load, "TRUNCATE ONLY", &table->leaves, err);
    for (size_t first = 0; ok && first < dumped->count; first += LEAVES_PER_TRANSACTION)
        ok = copy_rows(load, table, table->name, batch_end(dumped, first) - first, err);
    return ok;
}

static bool load_table(Load *load, const UserTable *table, const DumpedTable *dumped, Error *err)
{
    const off_t start = ftello(load->file.file);
    const bool same_leaves = lists_equal(&table->leaves, &dumped->leaves);
    bool ok = same_leaves && load_each_leaf(load, table, err);
    /* Partitions of the same names may still have other bounds. */
    if (!same_leaves || (!ok && err->kind == ERROR_SQL && table->members.count > 1))
        ok = (fseeko(load->file.file, start, SEEK_SET) == 0 ||
              FAIL_ERRNO(err, "could not read \"%s\"", load->file.path)) &&
             load_through_root(load, table, &dumped->leaves, err);
    ok = ok && run_on_leaves(load, "REINDEX TABLE", &table->leaves, err);
    if (!ok)
        error_context(err, "table %s", table->label);
    return ok;
}

static bool skip_table(Load *load, const DumpedTable *dumped, Error *err)
{
    for (size_t left = dumped->leaves.count; left > 0; left -= load->file.field[0] == '\0') {
        if (!rows_file_next(&load->file, err))
            return false;
    }
    return true;
}

static bool is_loaded(const UserTable *table, const DumpedTable *dumped)
{
    return table != NULL && !table->is_view && dumped->leaves.count > 0;
}

static bool load_tables(Load *load, Error *err)
{
    List relations = {0};
    Pairs undo = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < load->file.table_count; i++) {
        const DumpedTable *dumped = &load->file.tables[i];
        const UserTable *table = table_named(load, dumped->name);
        ok = table == NULL || check_columns(table, dumped, err);
        if (is_loaded(table, dumped))
            list_add_all(&relations, &table->members);
    }
    ok = ok && constraints_suspend(load->conn, &relations, load->patience, &undo, err);
    for (size_t i = 0; ok && i < load->file.table_count; i++) {
        const DumpedTable *dumped = &load->file.tables[i];
        const UserTable *table = table_named(load, dumped->name);
        ok = is_loaded(table, dumped) ? load_table(load, table, dumped, err)
                                      : skip_table(load, dumped, err);
    }
    Error later;
    ok = constraints_restore(load->conn, &undo, load->patience, ok ? err : &later) && ok;
    pairs_free(&undo);
    list_free(&relations);
    return ok;
}

static int compare_oids(const void *a, const void *b)
{
    const UserTable *first = a;
    const UserTable *second = b;
    return (first->oid > second->oid) - (first->oid < second->oid);
}

/* In the order of their making, so that each comes after those that it reads. */
static bool refresh_views(Load *load, Error *err)
{
    if (load->tables.count > 1)
        qsort(load->tables.items, load->tables.count, sizeof *load->tables.items, compare_oids);
    bool ok = true;
    for (size_t i = 0; ok && i < load->tables.count; i++) {
        const UserTable *view = &load->tables.items[i];
        for (size_t d = 0; view->is_view && d < load->file.table_count; d++) {
            if (str_equal(load->file.tables[d].name, view->name))
                ok = run_on_leaves(load, "REFRESH MATERIALIZED VIEW", &view->leaves, err);
        }
    }
    return ok;
}

/* setval() does nothing with the NULL that stands for a missing sequence. */
static bool set_sequences(const Load *load, Error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < load->file.sequences.count; i++) {
        const Pair *sequence = &load->file.sequences.items[i];
        char *name = conn_literal(sequence->name);
        char *sql = str_format("SELECT setval(to_regclass(%s), %s)", name, sequence->value);
        ok = conn_execute(load->conn, sql, load->patience, err);
        mem_free(sql);
        mem_free(name);
    }
    return ok;
}

/* Under the settings that the rows were printed with. */
static bool load_rows(Load *load, Error *err)
{
    Pairs settings = {0};
    Pairs before = {0};
    user_tables_settings(load->conn, &settings);
    pairs_set(&settings, "client_encoding", load->file.encoding);
    pairs_set(&settings, "extra_float_digits", "3"); /* for the text of a constraint */
    const bool ok = user_tables_set(load->conn, &settings, load->patience, &before, err) &&
                    user_tables_find(load->conn, load->patience, &load->tables, err) &&
                    load_tables(load, err);
    pairs_free(&settings);
    return user_tables_reset(load->conn, &before, load->patience, ok, err);
}

bool rows_load(PGconn *conn, const char *path, int64_t patience, Error *err)
{
    Load load = {.conn = conn, .patience = patience};
    Pairs settings = {0};
    Pairs before = {0};
    bool ok = rows_file_open(&load.file, path, err);
    if (ok) {
        pairs_set(&settings, "client_encoding", load.file.encoding);
        pairs_set(&settings, "statement_timeout", "0");
    }
    /* This turns off ordinary triggers at no cost for each partition, and event triggers too. */
    const char *superuser = PQparameterStatus(conn, "is_superuser");
    if (superuser != NULL && str_equal(superuser, "on"))
        pairs_set(&settings, "session_replication_role", "replica");
    /* A view's query may depend on the time zone, so it runs under the session's own. */
    ok = ok && user_tables_set(conn, &settings, patience, &before, err) && load_rows(&load, err) &&
         refresh_views(&load, err) && set_sequences(&load, err);
    ok = user_tables_reset(conn, &before, patience, ok, err);
    pairs_free(&settings);
    rows_file_close(&load.file);
    return ok;
}
