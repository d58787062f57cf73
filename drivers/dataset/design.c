#include "dataset/design.h"

#include <string.h>

#include "base/assets.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"

/* One transaction's worth of statements: few commits, yet few locks held at once. */
#define BATCH_SIZE 100
#define CALL_START "SELECT statement, change FROM "

/* The colon that is outside double quotes, or NULL. */
static const char *find_colon(const char *target)
{
    bool quoted = false;
    for (const char *at = target; *at != '\0'; at++) {
        quoted ^= *at == '"';
        if (*at == ':' && !quoted)
            return at;
    }
    return NULL;
}

static bool check_design(const Design *design, const char *colon, Error *err)
{
    if (colon == NULL || colon == design->target || colon[1] == '\0')
        return FAIL_HINT(err, ERROR_INPUT, "Write TABLE:COLUMN, such as events:created_at.",
                         "--partition-by cannot take \"%.100s\"", design->target);
    return str_equal(design->scheme, "range") || str_equal(design->scheme, "hash") ||
           str_equal(design->scheme, "list") ||
           FAIL_HINT(err, ERROR_INPUT, "Choose from range, hash and list.",
                     "--partition-by cannot make the scheme \"%s\"", design->scheme);
}

char *design_query(const Design *design, Error *err)
{
    static const char *const files[] = {"scripts/sql/partition_bounds.sql",
                                        "scripts/sql/partition_dependents.sql",
                                        "scripts/sql/partition_by.sql"};
    const char *colon = find_colon(design->target);
    bool ok = check_design(design, colon, err);
    Text sql = {0};
    for (size_t i = 0; ok && i < COUNT_OF(files); i++) {
        char *path = assets_path(files[i]);
        ok = file_read(path, MEGABYTE, &sql, err);
        free(path);
    }
    if (!ok) {
        text_free(&sql);
        return NULL;
    }
    char *name = str_copy_bytes(design->target, (size_t)(colon - design->target));
    char *table = conn_literal(name);
    char *column = conn_literal(colon + 1);
    text_addf(&sql, CALL_START "pg_temp.partition_by(pg_temp.find_table(%s), %s, '%s', %d, %s)",
              table, column, design->parts > 0 ? design->scheme : "", design->parts,
              design->unlogged ? "true" : "false");
    free(column);
    free(table);
    free(name);
    return text_take(&sql);
}

char *design_as_psql(const char *query)
{
    char *statements = str_replaced(query, CALL_START, "SELECT statement FROM ");
    char *text = str_format("%s \\gexec\n", statements);
    free(statements);
    return text;
}

/* The same kind of statement on one partition after another. */
static bool goes_in_batches(const char *statement)
{
    return strstr(statement, " PARTITION OF ") != NULL || str_starts_with(statement, "ALTER TABLE");
}

static bool run_batch(PGconn *conn, Text *batch, int64_t patience, Error *err)
{
    const bool ok = batch->length == 0 || conn_execute(conn, text_string(batch), patience, err);
    if (!ok && err->kind == ERROR_SQL) {
        char *detail = str_copy(err->detail);
        error_detail(err, "%s%sIn: %.1000s", detail, detail[0] ? "\n" : "", text_string(batch));
        error_hint(err, "Change that in the setup, or partition on another column.");
        free(detail);
    }
    text_clear(batch);
    return ok;
}

bool design_apply(PGconn *conn, const char *query, int64_t patience, Text *ddl, List *changes,
                  Error *err)
{
    PGresult *steps = conn_query(conn, query, patience, err);
    if (steps == NULL && err->kind == ERROR_SQL)
        err->kind = ERROR_INPUT;
    bool ok = steps != NULL && conn_execute(conn, "DISCARD TEMP", patience, err);
    Text batch = {0};
    for (int row = 0, waiting = 0; ok && row < PQntuples(steps); row++) {
        const char *statement = PQgetvalue(steps, row, 0);
        if (statement[0] == '\0') {
            char *sentence = PQgetvalue(steps, row, 1);
            for (char *end = sentence; (end = strpbrk(end, "\r\n")) != NULL;)
                *end = ' ';
            text_addf(ddl, "-- %s\n", sentence);
            list_add(changes, sentence);
            continue;
        }
        text_addf(ddl, "%s;\n", statement);
        if (!goes_in_batches(statement) || waiting == BATCH_SIZE) {
            ok = run_batch(conn, &batch, patience, err);
            waiting = 0;
        }
        text_addf(&batch, "%s;\n", statement);
        waiting = goes_in_batches(statement) ? waiting + 1 : BATCH_SIZE;
    }
    ok = ok && run_batch(conn, &batch, patience, err);
    text_free(&batch);
    PQclear(steps);
    return ok;
}
