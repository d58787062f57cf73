#include "dataset/tables.h"

#include <string.h>

#include "base/mem.h"
#include "base/number.h"
#include "dataset/inheritance.h"
#include "dataset/loopback.h"
#include "dataset/rows.h"
#include "dataset/setup_run.h"
#include "server/conn.h"

/* One transaction's worth of generated statements: few commits, yet few locks held at once. */
#define BATCH_SIZE 100

#define USER_RELATIONS "FROM pg_class WHERE oid >= 16384 "

/* Each partitioned or inherited table, with its leaves. pg_partition_tree() is newer than 11. */
static const char leaves_query[] =
    "WITH RECURSIVE tree(top, member) AS ("
    "  SELECT oid, oid FROM pg_class WHERE (relkind = 'p' OR relkind = 'r' AND"
    "    oid IN (SELECT inhparent FROM pg_inherits)) AND oid NOT IN (SELECT inhrelid FROM "
    "pg_inherits)"
    "  UNION SELECT top, inhrelid FROM tree JOIN pg_inherits ON inhparent = member) "
    "SELECT top::regclass, count(*) FILTER (WHERE relkind <> 'p' AND "
    "  member NOT IN (SELECT inhparent FROM pg_inherits)) "
    "FROM tree JOIN pg_class ON pg_class.oid = member GROUP BY top ORDER BY top";

/* A running server's own configuration is not the setup's, and its files may not be read. */
static const char system_settings_query[] =
    "SELECT '" TABLES_SYSTEM_SETTING "' || lower(name), setting FROM pg_file_settings "
    "WHERE sourcefile LIKE '%/postgresql.auto.conf' ORDER BY seqno";
static const char database_settings_query[] =
    "SELECT '" TABLES_DATABASE_SETTING "' || lower(split_part(item, '=', 1)), "
    "  substr(item, strpos(item, '=') + 1) FROM pg_db_role_setting, unnest(setconfig) AS item "
    "WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database())) "
    "AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user)) "
    "ORDER BY setrole, setdatabase";

static const char size_query[] =
    "SELECT 'relations', count(*) " USER_RELATIONS "AND relkind IN ('r', 'p', 'i', 'I', 'm') "
    "UNION ALL SELECT 'bytes', coalesce(sum(relpages::bigint), 0) * 8192 " USER_RELATIONS;

static bool run_generated(const TablesJob *job, PGconn *conn, const char *sql, int64_t *made,
                          Error *err)
{
    PGresult *result = conn_query(conn, sql, job->patience, err);
    const int32_t rows = PQntuples(result);
    const bool hides = job->spec->hides_partitions && job->bindir[0] != '\0' && rows > BATCH_SIZE;
    Text batch = {0};
    Text hidden = {0};
    bool ok = result != NULL;
    for (int32_t row = 0; ok && row < rows; row++) {
        for (int32_t column = 0; column < PQnfields(result); column++)
            text_addf(&batch, "%s\n;", PQgetvalue(result, row, column));
        ++*made;
        /* The last goes alone: adding it has the server read all the others again. */
        const int32_t left = rows - row - 1;
        if ((row + 1) % BATCH_SIZE != 0 && left > 1)
            continue;
        ok = conn_execute(conn, text_string(&batch), job->patience, err) &&
             (!hides || left == 0 || inheritance_remove(conn, &hidden, job->patience, err)) &&
             (!hides || left != 1 || inheritance_restore(conn, &hidden, job->patience, err));
        text_clear(&batch);
        const double share = (double)*made / (double)number_max(job->spec->parts, *made);
        /* Unless they are hidden, each partition takes longer than the one before. */
        job->report(job->context, hides ? 0.45 * share : 0.85 * share * share);
    }
    text_free(&hidden);
    text_free(&batch);
    PQclear(result);
    return ok;
}

static bool run_schema(const TablesJob *job, const Pairs *endpoint, Error *err)
{
    const Schema *schema = &job->spec->schema;
    PGconn *conn = conn_open(endpoint, 60 * NS_PER_S, err);
    bool ok = conn != NULL && conn_execute(conn, TABLES_SET_SEED, job->patience, err);
    int64_t made = 0;
    for (size_t i = 0; ok && i < schema->count; i++) {
        const SchemaStatement *statement = &schema->statements[i];
        ok = statement->generates ? run_generated(job, conn, statement->sql, &made, err)
                                  : conn_execute(conn, statement->sql, job->patience, err);
        if (!ok && err->kind == ERROR_SQL)
            error_detail(err, "%s%sIn: %s", err->detail, err->detail[0] ? "\n" : "",
                         statement->sql);
        if (!ok && statement->generates && strstr(err->message, "row is too big") != NULL)
            error_hint(
                err,
                "A partition's bound must fit in one row of pg_class, which holds some 900 listed "
                "values. Give more partitions, or fewer rows, as with --define rows=500.");
    }
    PQfinish(conn);
    return ok;
}

static bool check_partitions(const TablesJob *job, PGconn *conn, Pairs *facts, Error *err)
{
    const DatasetSpec *spec = job->spec;
    Pairs tables = {0};
    bool ok = conn_pairs(conn, leaves_query, job->patience, &tables, err);
    int64_t largest = 0;
    for (size_t i = 0; ok && i < tables.count; i++) {
        const int64_t leaves = number_int_or(tables.items[i].value, 0);
        largest = number_max(largest, leaves);
        if (leaves == 0)
            ok = FAIL_HINT(err, ERROR_INPUT,
                           "A SELECT that only builds CREATE TABLE statements needs \\gexec after "
                           "it, to run them. For 0 partitions, create a plain table.",
                           "the partitioned table \"%s\" is left with no partitions",
                           tables.items[i].name);
    }
    if (ok && spec->setups.count == 0 && largest != spec->parts)
        ok = FAIL(err, ERROR_INPUT, "the schema made %s partitions, not %d",
                  number_int(largest).text, spec->parts);
    pairs_set(facts, "partitions", number_int(largest).text);
    pairs_free(&tables);
    return ok;
}

static bool read_keys(const TablesJob *job, PGconn *conn, Pairs *facts, Error *err)
{
    const char *query = job->spec->schema.keys_query;
    PGresult *result = conn_query(conn, query, job->patience, err);
    Text keys = {0};
    bool ok = result != NULL;
    for (int32_t row = 0; ok && row < PQntuples(result); row++) {
        int64_t key = 0;
        ok = (PQnfields(result) > 0 && number_parse_int(PQgetvalue(result, row, 0), &key)) ||
             FAIL(err, ERROR_INPUT, "the schema's keys are not integers: %s", query);
        text_addf(&keys, "%s ", number_int(key).text);
    }
    pairs_set(facts, "keys", text_string(&keys));
    text_free(&keys);
    PQclear(result);
    return ok;
}

/* As pgbench finds it. */
static bool read_scale(const TablesJob *job, PGconn *conn, Pairs *facts, Error *err)
{
    double found = 0;
    return conn_number(conn, "SELECT count(to_regclass('pgbench_branches'))", job->patience, &found,
                       err) &&
           (found == 0 || conn_pairs(conn, "SELECT 'scale', count(*) FROM pgbench_branches",
                                     job->patience, facts, err));
}

/* Empties the list. */
static void add_sentences(Pairs *facts, const char *prefix, List *sentences)
{
    for (size_t i = 0; i < sentences->count; i++) {
        char *name = str_format("%s%zu", prefix, i + 1);
        pairs_set(facts, name, sentences->items[i]);
        free(name);
    }
    list_free(sentences);
}

/* FREEZE, so that no measured transaction pays for setting hint bits. */
static bool finish(const TablesJob *job, PGconn *conn, Pairs *facts, Error *err)
{
    const DatasetSpec *spec = job->spec;
    const bool may_vary = spec->setups.count > 0 || dataset_spec_is_volatile(spec);
    return conn_execute(conn, "VACUUM (FREEZE, ANALYZE)", job->patience, err) &&
           conn_pairs(conn, size_query, job->patience, facts, err) &&
           read_scale(job, conn, facts, err) &&
           (spec->schema.keys_query == NULL || read_keys(job, conn, facts, err)) &&
           (!may_vary || rows_digest(conn, job->patience, facts, err));
}

bool tables_build(const TablesJob *job, const Pairs *endpoint, Pairs *facts, Error *err)
{
    const DatasetSpec *spec = job->spec;
    Pairs place = {0};
    pairs_set_all(&place, endpoint);
    job->report(job->context, 0);
    List warnings = {0};
    bool ok =
        spec->setup != NULL ? setup_run(job, &place, &warnings, err) : run_schema(job, &place, err);
    add_sentences(facts, TABLES_WARNING, &warnings);
    PGconn *conn = ok ? conn_open(&place, 60 * NS_PER_S, err) : NULL;
    job->report(job->context, 0.9);
    ok = conn != NULL &&
         (job->bindir[0] == '\0' || loopback_drop_hosts(conn, job->patience, err)) &&
         check_partitions(job, conn, facts, err) && finish(job, conn, facts, err) &&
         (job->bindir[0] == '\0' ||
          (conn_pairs(conn, system_settings_query, job->patience, facts, err) &&
           conn_pairs(conn, database_settings_query, job->patience, facts, err)));
    pairs_set(facts, "database", pairs_get(&place, "dbname"));
    PQfinish(conn);
    pairs_free(&place);
    return ok;
}

bool tables_redesign(const TablesJob *job, const Pairs *endpoint, Pairs *facts, Text *ddl,
                     Error *err)
{
    char *rows = str_copy(pairs_get(facts, "rows"));
    List changes = {0};
    PGconn *conn = conn_open(endpoint, 60 * NS_PER_S, err);
    bool ok = conn != NULL &&
              design_apply(conn, job->spec->design, job->patience, ddl, &changes, err) &&
              finish(job, conn, facts, err);
    /* A materialized view is filled again, and may have been stale. */
    ok = ok && (str_equal(rows, pairs_get(facts, "rows")) ||
                strstr(text_string(ddl), "CREATE MATERIALIZED VIEW") != NULL ||
                FAIL(err, ERROR_SQL, "the table's rows changed when it was made again"));
    pairs_set(facts, "partitions", number_int(job->spec->parts).text);
    add_sentences(facts, TABLES_CHANGE, &changes);
    PQfinish(conn);
    free(rows);
    return ok;
}

bool tables_reload(const TablesJob *job, const Pairs *endpoint, const char *rows, Pairs *facts,
                   Error *err)
{
    PGconn *conn = conn_open(endpoint, 60 * NS_PER_S, err);
    const bool ok =
        conn != NULL && rows_load(conn, rows, job->patience, err) && finish(job, conn, facts, err);
    PQfinish(conn);
    return ok;
}
