#include "dataset/tables.h"

#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "dataset/loopback.h"
#include "dataset/rows.h"
#include "server/conn.h"

/* One transaction's worth of generated statements: few commits, yet few locks held at once. */
#define BATCH_SIZE 100
#define DATABASE_MARK "partbench-database="

#define USER_RELATIONS "FROM pg_class WHERE oid >= 16384 "

/* So that random() gives the same rows whatever the partition count, setting or variable. */
#define SET_SEED "SELECT setseed(0.5)"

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
    Text batch = {0};
    bool ok = result != NULL;
    for (int32_t row = 0; ok && row < rows; row++) {
        for (int32_t column = 0; column < PQnfields(result); column++)
            text_addf(&batch, "%s\n;", PQgetvalue(result, row, column));
        ++*made;
        if ((row + 1) % BATCH_SIZE != 0 && row + 1 < rows)
            continue;
        ok = conn_execute(conn, text_string(&batch), job->patience, err);
        text_clear(&batch);
        /* The server's time for each new partition grows with the number before it. */
        const double share = (double)*made / (double)number_max(job->spec->parts, *made);
        job->report(job->context, 0.85 * share * share);
    }
    text_free(&batch);
    PQclear(result);
    return ok;
}

static bool run_schema(const TablesJob *job, const Pairs *endpoint, Error *err)
{
    const Schema *schema = &job->spec->schema;
    PGconn *conn = conn_open(endpoint, 60 * NS_PER_S, err);
    bool ok = conn != NULL && conn_execute(conn, SET_SEED, job->patience, err);
    int64_t made = 0;
    for (size_t i = 0; ok && i < schema->count; i++) {
        const SchemaStatement *statement = &schema->statements[i];
        ok = statement->generates ? run_generated(job, conn, statement->sql, &made, err)
                                  : conn_execute(conn, statement->sql, job->patience, err);
        if (!ok && err->kind == ERROR_SQL)
            error_detail(err, "%s%sIn: %s", err->detail, err->detail[0] ? "\n" : "",
                         statement->sql);
    }
    PQfinish(conn);
    return ok;
}

static bool explain_psql_failure(const char *path, const char *output, int32_t status, Error *err)
{
    const char *first = output + number_max(0, (int64_t)strlen(output) - 2000);
    const char *error = strstr(output, "ERROR: ");
    if (error != NULL) {
        for (first = error; first > output && first[-1] != '\n';)
            first--;
    }
    char *named = str_replaced(first, "psql:<stdin>", path);
    /* psql's exit status is 2 when its connection went bad. */
    error_set(err, status == 2 ? ERROR_CRASH : ERROR_SQL, "the setup file \"%s\" failed", path);
    error_detail(err, "%s", named);
    free(named);
    return false;
}

/* psql reads a clean copy, from the file's own folder, so that what it includes is found. */
static bool run_setup(const TablesJob *job, const Pair *setup, Pairs *endpoint, Error *err)
{
    const DatasetSpec *spec = job->spec;
    char *folder = path_folder(setup->name);
    char *copy = scratch_new_path(job->scratch, "setup");
    char *text = str_format("%s\n;\n\\echo " DATABASE_MARK ":DBNAME\n", setup->value);
    Pairs env = {0};
    pairs_set(&env, "LC_ALL", "C");
    List argv = {0};
    list_add_each(&argv, job->psql, "-X", "-q", "-w", "-o", "/dev/null", "-c", SET_SEED, "-f", "-",
                  "-v", "ON_ERROR_STOP=1", NULL);
    for (size_t i = 0; i < spec->variables.count; i++)
        list_add_owned(&argv, str_format("--set=%s=%s", spec->variables.items[i].name,
                                         spec->variables.items[i].value));
    list_add(&argv, "-d");
    list_add_owned(&argv, conn_string_for_child(endpoint, &env));

    const Command command = {
        .argv = &argv, .env = &env, .folder = folder, .input = copy, .patience = job->patience};
    Text output = {0};
    int32_t status = 0;
    const bool ok =
        file_write_string(copy, text, err) && process_run(&command, &output, &status, err) &&
        (status == 0 || explain_psql_failure(setup->name, text_string(&output), status, err));
    char *mark = ok && output.data != NULL ? strstr(output.data, DATABASE_MARK) : NULL;
    if (mark != NULL) { /* a posted setup may create a database and connect to it */
        mark[strcspn(mark, "\n")] = '\0';
        pairs_set(endpoint, "dbname", mark + strlen(DATABASE_MARK));
    }
    text_free(&output);
    list_free(&argv);
    pairs_free(&env);
    free(text);
    free(copy);
    free(folder);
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

/* FREEZE, so that no measured transaction pays for setting hint bits. */
static bool finish(const TablesJob *job, PGconn *conn, Pairs *facts, Error *err)
{
    const DatasetSpec *spec = job->spec;
    const bool may_vary = spec->setups.count > 0 || dataset_spec_is_volatile(spec);
    return conn_execute(conn, "VACUUM (FREEZE, ANALYZE)", job->patience, err) &&
           conn_pairs(conn, size_query, job->patience, facts, err) &&
           (spec->schema.keys_query == NULL || read_keys(job, conn, facts, err)) &&
           (!may_vary || rows_digest(conn, job->patience, facts, err));
}

bool tables_build(const TablesJob *job, const Pairs *endpoint, Pairs *facts, Error *err)
{
    const DatasetSpec *spec = job->spec;
    Pairs place = {0};
    pairs_set_all(&place, endpoint);
    job->report(job->context, 0);
    bool ok = spec->setups.count > 0 || run_schema(job, &place, err);
    for (size_t i = 0; ok && i < spec->setups.count; i++)
        ok = run_setup(job, &spec->setups.items[i], &place, err);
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

bool tables_reload(const TablesJob *job, const Pairs *endpoint, const char *rows, Pairs *facts,
                   Error *err)
{
    PGconn *conn = conn_open(endpoint, 60 * NS_PER_S, err);
    const bool ok =
        conn != NULL && rows_load(conn, rows, job->patience, err) && finish(job, conn, facts, err);
    PQfinish(conn);
    return ok;
}
