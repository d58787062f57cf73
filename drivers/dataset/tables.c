#include "dataset/tables.h"

#include <string.h>

#include "base/number.h"
#include "dataset/autovacuum.h"
#include "dataset/collation.h"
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
/* Takes a condition for the database's own, and the role. */
#define DATABASE_SETTINGS_QUERY                                                                    \
    "SELECT '" TABLES_DATABASE_SETTING "' || lower(split_part(item, '=', 1)), "                    \
    "  substr(item, strpos(item, '=') + 1) FROM pg_db_role_setting, unnest(setconfig) AS item "    \
    "WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database())) "  \
    "AND (%s AND setrole = 0 OR setrole = (SELECT oid FROM pg_roles WHERE rolname = %s)) "         \
    "ORDER BY setrole, setdatabase"

#define HAS_STATISTICS                                                                             \
    "EXISTS (SELECT FROM pg_stats WHERE tablename = relname AND "                                  \
    "schemaname = (SELECT nspname FROM pg_namespace WHERE oid = relnamespace)) "

/* Those that the setup analysed itself. A design of one of them is analysed too. */
static const char analysed_query[] =
    "SELECT 'analysed', coalesce(array_agg(oid), '{}') " USER_RELATIONS
    "AND relkind IN ('r', 'p') AND NOT relispartition AND " HAS_STATISTICS;

static const char state_query[] =
    "SELECT '" TABLES_WARNING "statistics', string_agg(oid::regclass::text, ', ' ORDER BY oid) || "
    "  ': no statistics, since the setup does not analyse it and autovacuum would not. If you "
    "analyse it on your server, end the setup with ANALYZE' FROM (SELECT oid " USER_RELATIONS
    "  AND NOT relispartition AND (relkind = 'p' AND EXISTS (SELECT FROM pg_inherits "
    "    WHERE inhparent = pg_class.oid AND pg_relation_size(inhrelid) > 0) OR relkind = 'r' AND "
    "    pg_relation_size(oid) > 80000) AND NOT " HAS_STATISTICS
    "  ORDER BY oid LIMIT 5) AS bare HAVING count(*) > 0 "
    "UNION ALL SELECT '" TABLES_UNTIDY "', min(oid::regclass::text) " USER_RELATIONS
    "  AND relkind = 'r' AND (pg_stat_get_dead_tuples(oid) > 50 + 0.01 * reltuples "
    "OR " HAS_STATISTICS
    "  AND pg_stat_get_mod_since_analyze(oid) > 50 + 0.1 * reltuples) HAVING count(*) > 0";

/* Loading rows afresh loses a table's visibility map and its size in pg_class. */
static const char upkeep_query[] =
    "SELECT CASE WHEN relallvisible = 0 THEN 'ANALYZE ' WHEN " HAS_STATISTICS
    "THEN 'VACUUM ANALYZE ' ELSE 'VACUUM ' END || oid::regclass, '' " USER_RELATIONS
    "AND relkind = 'r' AND NOT relhassubclass AND (relallvisible > 0 OR " HAS_STATISTICS ")";

static const char text_index_query[] =
    "SELECT '" TABLES_TEXT_INDEXES "', count(*) FROM pg_index WHERE indexrelid >= 16384 AND "
    "(SELECT oid FROM pg_collation WHERE collname = 'default') = ANY (indcollation::oid[])";

static const char size_query[] =
    "SELECT 'relations', count(*) " USER_RELATIONS "AND relkind IN ('r', 'p', 'i', 'I', 'm') "
    "UNION ALL SELECT 'bytes', coalesce(sum(pg_relation_size(oid)), 0) " USER_RELATIONS
    "UNION ALL SELECT 'largest_table', coalesce(max(pg_relation_size(oid)), 0) " USER_RELATIONS
    "AND relkind IN ('r', 'm')";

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

static bool fail_without_partitions(const Setup *setup, const char *table, Error *err)
{
    if (setup != NULL && setup->has_dump)
        return FAIL_HINT(
            err, ERROR_INPUT,
            "pg_dump -t leaves out a table's partitions, and so its rows. Dump it with "
            "--table-and-children in place of -t. Before pg_dump 16, add a pattern "
            "that matches the partitions' names, as in -t 'events*'.",
            "the dump has the partitioned table \"%s\", but none of its partitions", table);
    return FAIL_HINT(err, ERROR_INPUT,
                     "A SELECT that only builds CREATE TABLE statements needs \\gexec after "
                     "it, to run them. For 0 partitions, create a plain table.",
                     "the partitioned table \"%s\" is left with no partitions", table);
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
            ok = fail_without_partitions(spec->setup, tables.items[i].name, err);
    }
    if (ok && spec->setups.count == 0 && largest != spec->parts)
        ok = FAIL(err, ERROR_INPUT, "the schema made %s partitions, not %d",
                  number_int(largest).text, spec->parts);
    pairs_set(facts, "partitions", number_int(largest).text);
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

static void add_sentences(Pairs *facts, const char *prefix, const List *sentences)
{
    for (size_t i = 0; i < sentences->count; i++) {
        char *name = str_format("%s%zu", prefix, i + 1);
        pairs_set(facts, name, sentences->items[i]);
    }
}

Pairs tables_autovacuum_settings(const Pairs *facts, const Pairs *chosen)
{
    Pairs settings = {0};
    for (const Pair *fact = facts->items; fact < facts->items + facts->count; fact++) {
        if (str_starts_with(fact->name, TABLES_SYSTEM_SETTING))
            pairs_set(&settings, fact->name + strlen(TABLES_SYSTEM_SETTING), fact->value);
    }
    pairs_set_all(&settings, chosen);
    return settings;
}

static bool vacuum(const TablesJob *job, PGconn *conn, Pairs *facts, Error *err)
{
    if (job->spec->preparation.frozen)
        return conn_execute(conn, "VACUUM (FREEZE, ANALYZE)", job->patience, err);
    Pairs settings = tables_autovacuum_settings(facts, job->settings);
    /* Our servers have it off only while they build tables. */
    if (job->bindir[0] != '\0' && pairs_get(&settings, "autovacuum") == NULL)
        pairs_set(&settings, "autovacuum", "on");
    return autovacuum_catch_up(conn, &settings, job->patience, err) &&
           conn_pairs(conn, state_query, job->patience, facts, err) &&
           conn_pairs(conn, text_index_query, job->patience, facts, err);
}

/* A dump's roles cannot log in. On a running server the clients take the role by SET ROLE. */
static bool admit_role(const TablesJob *job, PGconn *conn, Error *err)
{
    const char *role = job->spec->preparation.role;
    if (role == NULL)
        return true;
    const char *query =
        str_format("SELECT format('%s', rolname), '' FROM pg_roles WHERE rolname = %s",
                   job->bindir[0] != '\0' ? "ALTER ROLE %I LOGIN" : "SET ROLE %I; RESET ROLE",
                   conn_literal(role));
    Pairs found = {0};
    return conn_pairs(conn, query, job->patience, &found, err) &&
           (found.count > 0 ||
            FAIL_HINT(err, ERROR_INPUT, "Create it in the setup, or on the running server.",
                      "there is no role \"%s\", which --role names", role)) &&
           conn_execute(conn, found.items[0].name, job->patience, err);
}

static bool read_stored_settings(const TablesJob *job, PGconn *conn, Pairs *facts, Error *err)
{
    const char *role = job->spec->preparation.role;
    const bool own = job->bindir[0] != '\0';
    const char *query = str_format(DATABASE_SETTINGS_QUERY, own ? "true" : "false",
                                   role != NULL ? conn_literal(role) : "session_user");
    return (!own || conn_pairs(conn, system_settings_query, job->patience, facts, err)) &&
           ((!own && role == NULL) || conn_pairs(conn, query, job->patience, facts, err));
}

/* Ends the session, which hands in its counts of rows, and starts another. */
static bool reconnect(PGconn **conn, const Pairs *endpoint, Error *err)
{
    PQfinish(*conn);
    *conn = conn_open(endpoint, 60 * NS_PER_S, err);
    return *conn != NULL;
}

/* Each of `commands` is the name of a pair. */
static bool run_commands(const TablesJob *job, PGconn *conn, const Pairs *commands, Error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < commands->count; i++)
        ok = conn_execute(conn, commands->items[i].name, job->patience, err);
    return ok;
}

/* Freezing sets the hint bits, or else rows_digest() does, as the first reader of every row. */
static bool finish(const TablesJob *job, PGconn *conn, Pairs *facts, Error *err)
{
    const DatasetSpec *spec = job->spec;
    const bool may_vary = spec->setups.count > 0 || dataset_spec_is_volatile(spec);
    return vacuum(job, conn, facts, err) &&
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
    bool ok = (job->bindir[0] == '\0' || collation_create_own(spec, endpoint, facts, err)) &&
              (spec->setup != NULL ? setup_run(job, &place, err) : run_schema(job, &place, err));
    PGconn *conn = ok ? conn_open(&place, 60 * NS_PER_S, err) : NULL;
    job->report(job->context, 0.9);
    ok =
        conn != NULL &&
        (job->bindir[0] == '\0' ||
         loopback_drop_hosts(conn, &spec->allowed_outside, job->patience, err)) &&
        check_partitions(job, conn, facts, err) && admit_role(job, conn, err) &&
        read_stored_settings(job, conn, facts, err) &&
        (spec->preparation.frozen || conn_pairs(conn, analysed_query, job->patience, facts, err)) &&
        finish(job, conn, facts, err);
    pairs_set(facts, "database", pairs_get(&place, "dbname"));
    PQfinish(conn);
    return ok;
}

/* Analyses those of `tables`, by name and former OID, that have been made again. */
static bool analyse_remade(const TablesJob *job, PGconn *conn, const Pairs *tables, Text *sql,
                           Error *err)
{
    for (const Pair *one = tables->items; one < tables->items + tables->count; one++) {
        double kept = 0;
        if (!conn_number(conn,
                         str_format("SELECT count(*) FROM pg_class WHERE oid = %s", one->value),
                         job->patience, &kept, err))
            return false;
        if (kept == 0)
            text_addf(sql, "ANALYZE %s;\n", one->name);
    }
    return sql->length == 0 || conn_execute(conn, text_string(sql), job->patience, err);
}

bool tables_redesign(const TablesJob *job, const Pairs *endpoint, Pairs *facts, Text *ddl,
                     Error *err)
{
    char *rows = str_copy(pairs_get(facts, "rows"));
    DesignChanges changes = {0};
    PGconn *conn = conn_open(endpoint, 60 * NS_PER_S, err);
    const char *analysed = pairs_get(facts, "analysed");
    const char *query = str_format("SELECT oid::regclass, oid FROM pg_class WHERE oid = ANY (%s)",
                                   conn_literal(analysed != NULL ? analysed : "{}"));
    Pairs tables = {0};
    Text analyses = {0};
    bool ok = conn != NULL && conn_pairs(conn, query, job->patience, &tables, err);
    for (size_t i = 0; ok && i < job->spec->design.count; i++)
        ok = design_apply(conn, job->spec->design.items[i], job->patience, ddl, &changes, err);
    ok = ok && reconnect(&conn, endpoint, err) &&
         analyse_remade(job, conn, &tables, &analyses, err) && finish(job, conn, facts, err);
    pairs_set(facts, TABLES_AFTER_DESIGN, text_string(&analyses));
    /* A materialized view is filled again, and may have been stale. */
    ok = ok && (str_equal(rows, pairs_get(facts, "rows")) ||
                strstr(text_string(ddl), "CREATE MATERIALIZED VIEW") != NULL ||
                FAIL(err, ERROR_SQL, "the table's rows changed when it was made again"));
    pairs_set(facts, "partitions", number_int(job->spec->parts).text);
    add_sentences(facts, TABLES_CHANGE, &changes.sentences);
    add_sentences(facts, TABLES_GIVEN_UP, &changes.given_up);
    PQfinish(conn);
    return ok;
}

bool tables_reload(const TablesJob *job, const Pairs *endpoint, const char *rows, Pairs *facts,
                   Error *err)
{
    PGconn *conn = conn_open(endpoint, 60 * NS_PER_S, err);
    Pairs upkeep = {0};
    const bool ok = conn != NULL &&
                    (job->spec->preparation.frozen ||
                     conn_pairs(conn, upkeep_query, job->patience, &upkeep, err)) &&
                    rows_load(conn, rows, job->patience, err) && reconnect(&conn, endpoint, err) &&
                    run_commands(job, conn, &upkeep, err) && finish(job, conn, facts, err);
    PQfinish(conn);
    return ok;
}
