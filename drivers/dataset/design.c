#include "dataset/design.h"

#include <string.h>

#include "base/assets.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"

/* One transaction's worth of statements: few commits, yet few locks held at once. */
#define BATCH_SIZE 100
#define CALL_START "SELECT statement, change, given_up FROM "

enum { STEP_STATEMENT, STEP_CHANGE, STEP_GIVEN_UP };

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

bool design_read_key(const char *typed, PartitionKey *key, Error *err)
{
    const char *colon = find_colon(typed);
    if (colon == NULL || colon == typed || colon[1] == '\0')
        return FAIL_HINT(err, ERROR_INPUT, "Write TABLE:COLUMN, such as events:created_at.",
                         "--partition-by cannot take \"%.100s\"", typed);
    *key = (PartitionKey){str_copy_bytes(typed, (size_t)(colon - typed)), str_copy(colon + 1)};
    return true;
}

static bool read_functions(Text *sql, Error *err)
{
    static const char *const files[] = {"key",  "bounds",  "intervals",  "traits",
                                        "kept", "demands", "dependents", "by"};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(files); i++)
        ok = file_read(assets_path(str_format("scripts/sql/partition_%s.sql", files[i])), MEGABYTE,
                       sql, err);
    return ok;
}

static char *table_of(const PartitionKey *key)
{
    return str_format("pg_temp.find_table(%s)", conn_literal(key->table));
}

bool design_survey_key(PGconn *conn, const PartitionKey *key, const List *intervals,
                       int64_t patience, KeySurvey *survey, Error *err)
{
    Text sql = {0};
    if (!read_functions(&sql, err))
        return false;
    text_addf(&sql, "SELECT * FROM pg_temp.survey_key(%s, %s, '{%s}')", table_of(key),
              conn_literal(key->column), list_join(intervals, ","));
    PGresult *row = conn_query(conn, text_string(&sql), patience, err);
    if (row == NULL) {
        err->kind = err->kind == ERROR_SQL ? ERROR_INPUT : err->kind;
        return false;
    }
    List counts = {0};
    list_add_split(&counts, PQgetvalue(row, 0, 2), "{,}");
    *survey = (KeySurvey){str_copy(PQgetvalue(row, 0, 0)),
                          (int32_t)number_int_or(PQgetvalue(row, 0, 1), 0),
                          counts.count > 0 ? mem_alloc(counts.count, sizeof(int32_t)) : NULL};
    for (size_t i = 0; i < counts.count; i++)
        survey->counts[i] = (int32_t)number_int_or(counts.items[i], 0);
    PQclear(row);
    return conn_execute(conn, "DISCARD TEMP", patience, err);
}

bool design_queries(const Design *design, List *queries, Error *err)
{
    Text functions = {0};
    if (!read_functions(&functions, err))
        return false;
    for (size_t i = 0; !str_equal(design->scheme, DESIGN_AS_IS) && i < design->key_count; i++)
        list_add_owned(
            queries,
            str_format("%s" CALL_START "pg_temp.partition_by(%s, %s, '%s', %d, %s, %s, %s)",
                       text_string(&functions), table_of(&design->keys[i]),
                       conn_literal(design->keys[i].column),
                       design->parts > 0 ? design->scheme : "", design->parts,
                       design->unlogged ? "true" : "false",
                       design->interval != NULL ? conn_literal(design->interval) : "NULL",
                       i > 0 && design->parts > 0 ? table_of(design->keys) : "NULL"));
    return true;
}

char *design_as_psql(const char *query)
{
    char *statements = str_replaced(query, CALL_START, "SELECT statement FROM ");
    return str_format("%s \\gexec\nDISCARD TEMP;\n", statements);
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
    }
    text_clear(batch);
    return ok;
}

/* A name may hold a line's end, which would end a comment in the DDL. */
static char *on_one_line(char *words)
{
    for (char *end = words; (end = strpbrk(end, "\r\n")) != NULL;)
        *end = ' ';
    return words;
}

bool design_apply(PGconn *conn, const char *query, int64_t patience, Text *ddl,
                  DesignChanges *changes, Error *err)
{
    PGresult *steps = conn_query(conn, query, patience, err);
    if (steps == NULL && err->kind == ERROR_SQL)
        err->kind = ERROR_INPUT;
    bool ok = steps != NULL && conn_execute(conn, "DISCARD TEMP", patience, err);
    Text batch = {0};
    for (int row = 0, waiting = 0; ok && row < PQntuples(steps); row++) {
        const char *statement = PQgetvalue(steps, row, STEP_STATEMENT);
        if (statement[0] == '\0') {
            const char *sentence = on_one_line(PQgetvalue(steps, row, STEP_CHANGE));
            text_addf(ddl, "-- %s\n", sentence);
            list_add(&changes->sentences, sentence);
            if (!PQgetisnull(steps, row, STEP_GIVEN_UP))
                list_add_once(&changes->given_up,
                              on_one_line(PQgetvalue(steps, row, STEP_GIVEN_UP)));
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
    PQclear(steps);
    return ok;
}
