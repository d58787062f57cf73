/* Digests a database's rows on its server, as sums of the rows' hashes. */
#include "dataset/rows.h"

#include "base/digest.h"
#include "base/mem.h"
#include "base/text.h"
#include "dataset/user_tables.h"

/* Sums wrap around, so it does not matter how the rows are shared among queries. */
#define WRAPPED(sum) "(coalesce(" sum ", 0) % 18446744073709551616)"

enum { SUM_ROWS, SUM_HASHES, SUM_PLACED_HASHES, SUM_COUNT };

static const char sums_query[] =
    "SELECT count(*), " WRAPPED("sum(hash)") ", " WRAPPED("sum((hash >> 32) * place)");

/* The SQL for a row as text. A float goes by its bits, of which NaN has several forms. */
static char *row_as_text(const UserTable *table)
{
    Text sql = {0};
    text_add(&sql, "ROW(");
    for (size_t i = 0; i < table->column_count; i++) {
        const UserColumn *column = &table->columns[i];
        text_add(&sql, i > 0 ? ", " : "");
        if (str_equal(column->type, "float4") || str_equal(column->type, "float8"))
            text_addf(&sql, "CASE WHEN %s = 'NaN' THEN '' ELSE %ssend(%s) END", column->name,
                      column->type, column->name);
        else
            text_add(&sql, column->name);
    }
    text_add(&sql, ")::text");
    return text_take(&sql);
}

/* SHA-256, since the quicker hash functions are among the things that a patch may change. */
static bool sum_table(PGconn *conn, const UserTable *table, int64_t patience,
                      uint64_t sums[SUM_COUNT], Error *err)
{
    char *row = row_as_text(table);
    Text sql = {0};
    bool ok = true;
    for (size_t first = 0; ok && first < table->leaves.count; first += LEAVES_PER_TRANSACTION) {
        text_clear(&sql);
        text_addf(&sql,
                  "%s FROM (SELECT place, ('x' || encode(substr(sha256(textsend(line)), 1, 8), "
                  "'hex'))::bit(64)::int8 AS hash FROM (",
                  sums_query);
        for (size_t i = first; i < table->leaves.count && i < first + LEAVES_PER_TRANSACTION; i++)
            text_addf(&sql, "%sSELECT %s, row_number() OVER () FROM ONLY %s",
                      i > first ? " UNION ALL " : "", row, table->leaves.items[i]);
        text_add(&sql, ") AS lines (line, place) OFFSET 0) AS hashes");
        PGresult *result = conn_query(conn, text_string(&sql), patience, err);
        ok = result != NULL;
        /* strtoull() negates a negative sum modulo 2^64, as is wanted. */
        for (int i = 0; ok && i < SUM_COUNT; i++)
            sums[i] += strtoull(PQgetvalue(result, 0, i), NULL, 10);
        PQclear(result);
    }
    if (!ok)
        error_context(err, "table %s", table->label);
    text_free(&sql);
    mem_free(row);
    return ok;
}

bool rows_digest(PGconn *conn, int64_t patience, Pairs *facts, Error *err)
{
    Pairs settings = {0};
    Pairs before = {0};
    UserTables tables = {0};
    user_tables_settings(conn, &settings);
    pairs_set(&settings, "row_security", "off");
    bool ok = user_tables_set(conn, &settings, patience, &before, err) &&
              user_tables_find(conn, patience, &tables, err);
    uint64_t rows = DIGEST_START;
    uint64_t order = DIGEST_START;
    for (size_t i = 0; ok && i < tables.count; i++) {
        uint64_t sums[SUM_COUNT] = {0};
        ok = sum_table(conn, &tables.items[i], patience, sums, err);
        rows = digest_string(rows, tables.items[i].name);
        rows = digest_int(digest_int(rows, (int64_t)sums[SUM_ROWS]), (int64_t)sums[SUM_HASHES]);
        order = digest_int(digest_int(order, (int64_t)rows), (int64_t)sums[SUM_PLACED_HASHES]);
    }
    ok = user_tables_reset(conn, &before, patience, ok, err);
    if (ok) {
        pairs_set(facts, "rows", digest_label(rows).text);
        pairs_set(facts, "row_order", digest_label(order).text);
    }
    pairs_free(&settings);
    return ok;
}
