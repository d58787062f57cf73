#include "diagnose/explain.h"

#include <math.h>
#include <string.h>

#include "diagnose/plan_text.h"
#include "server/conn.h"
#include "stats/quantile.h"

#define WITH_EXECUTION "ANALYZE, VERBOSE, TIMING OFF, SUMMARY"
#define WITHOUT_EXECUTION "VERBOSE, SUMMARY"
#define TIME_ALONE "COSTS OFF, SUMMARY"
/* The first few run cold, so a median needs many. A slow statement gets five, if bearable. */
#define MOST_EXPLAINS 41
#define EXPLAIN_BUDGET (20 * NS_PER_MS)
#define FEW_EXPLAINS 5
#define FEW_EXPLAINS_BUDGET (300 * NS_PER_MS)
#define SPACE " \t\n"

/* What follows a script's own EXPLAIN and its options, or else the whole statement. */
static const char *explained_statement(const char *sql)
{
    const char *at = sql + strspn(sql, SPACE);
    if (*at == '(' || !probe_sql_starts_with(at, "explain"))
        return sql;
    while (*at != '(' && probe_sql_starts_with(at, "explain analyze analyse verbose")) {
        while (str_is_name_char(*at))
            at++;
        at += strspn(at, SPACE);
    }
    const bool has_options = *at == '(' && strchr(at, ')') != NULL &&
                             !probe_sql_starts_with(at, "select with values table");
    return has_options ? strchr(at, ')') + 1 : at;
}

/* A script that only explains a statement may do so since running it would take for ever. */
static const char *options_for(const Step *step)
{
    char *own = str_copy_bytes(step->sql, (size_t)(explained_statement(step->sql) - step->sql));
    const bool runs =
        own[0] == '\0' || str_has_word(own, "analyze") || str_has_word(own, "analyse");
    return runs ? WITH_EXECUTION : WITHOUT_EXECUTION;
}

/* A prepared EXPLAIN plans its statement afresh each time. */
static bool has_cached_plan(const Probe *probe, const Step *step)
{
    return client_has_prepared(probe->client, step->statement) &&
           explained_statement(step->sql) == step->sql;
}

/* Adds `value`, which may be NULL, as an SQL literal. */
static bool add_literal(Text *sql, PGconn *conn, const char *value, Error *err)
{
    char *literal = value != NULL ? PQescapeLiteral(conn, value, strlen(value)) : NULL;
    const bool ok = value == NULL || literal != NULL;
    if (!ok)
        conn_describe_failure(conn, NULL, err);
    text_add(sql, literal != NULL ? literal : "NULL");
    PQfreemem(literal);
    return ok;
}

/* A prepared statement is explained by name, to get its own cached plan. */
static bool send_explain(const Probe *probe, const Step *step, const char *options, Error *err)
{
    PGconn *conn = client_connection(probe->client);
    const bool prepared = has_cached_plan(probe, step);
    const int32_t count = program_statement(probe->program, step->statement)->param_count;
    Text sql = {0};
    if (prepared)
        text_addf(&sql, "EXPLAIN (%s) EXECUTE %s", options,
                  client_prepared_name(step->statement).text);
    else
        text_addf(&sql, "EXPLAIN (%s) %s", options, explained_statement(step->sql));
    bool ok = true;
    for (int32_t i = 0; ok && prepared && i < count; i++) {
        text_add(&sql, i == 0 ? "(" : ", ");
        ok = add_literal(&sql, conn, step->params[i], err);
        text_add(&sql, i + 1 == count ? ")" : "");
    }
    if (ok && !PQsendQueryParams(conn, sql.data, prepared ? 0 : count, NULL, step->params, NULL,
                                 NULL, 0)) {
        conn_describe_failure(conn, NULL, err);
        ok = false;
    }
    return ok;
}

/* Adds the plan's lines, and undoes what running it did. */
static bool explain_once(const Probe *probe, const Step *step, const char *options, List *lines,
                         Error *err)
{
    PGconn *conn = client_connection(probe->client);
    if (!conn_execute(conn, "SAVEPOINT partbench_probe", probe->timeout, err))
        return false;
    PGresult *result =
        send_explain(probe, step, options, err) ? conn_await(conn, probe->timeout, err) : NULL;
    for (int row = 0; row < PQntuples(result); row++)
        list_add(lines, PQgetvalue(result, row, 0));
    PQclear(result);
    /* A statement that cannot be explained leaves no lines, and the others still are. */
    return (result != NULL || err->kind == ERROR_SQL) &&
           conn_execute(conn, "ROLLBACK TO partbench_probe", probe->timeout, err);
}

/* From 14 the server counts them. Gives -1 before that. */
static bool count_generic_plans(const Probe *probe, size_t statement, double *count, Error *err)
{
    PGconn *conn = client_connection(probe->client);
    *count = -1;
    if (PQserverVersion(conn) < 140000 || !client_has_prepared(probe->client, statement))
        return true;
    char *sql = str_format("SELECT generic_plans FROM pg_prepared_statements WHERE name = '%s'",
                           client_prepared_name(statement).text);
    return conn_number(conn, sql, probe->timeout, count, err);
}

static bool count_partitions(const Probe *probe, const List *lines, int64_t *count, Error *err)
{
    char *names = plan_text_scanned_tables(lines);
    Text sql = {0};
    text_add(&sql, "SELECT count(*) FROM pg_class WHERE relispartition AND oid IN (SELECT "
                   "to_regclass(name) FROM unnest(string_to_array(");
    bool ok = add_literal(&sql, probe->monitor, names, err);
    text_add(&sql, ", chr(10))) AS name)");
    double found = 0;
    ok = ok &&
         (names[0] == '\0' || conn_number(probe->monitor, sql.data, probe->timeout, &found, err));
    *count = found > 0 ? (int64_t)found : -1;
    return ok;
}

static bool explain_step(const Probe *probe, const Step *step, PlanSeen *plan, Error *err)
{
    double planning[MOST_EXPLAINS];
    double execution[MOST_EXPLAINS];
    double generic_before = 0;
    double generic_after = 0;
    List lines = {0};
    size_t count = 0;
    const int64_t began = clock_now();
    bool ok = count_generic_plans(probe, step->statement, &generic_before, err);
    while (ok && count < MOST_EXPLAINS &&
           (count == 0 ||
            clock_now() - began < (count < FEW_EXPLAINS ? FEW_EXPLAINS_BUDGET : EXPLAIN_BUDGET))) {
        lines = (List){0};
        ok = explain_once(probe, step, options_for(step), &lines, err);
        planning[count] = plan_text_milliseconds(&lines, "Planning Time:");
        execution[count++] = plan_text_milliseconds(&lines, "Execution Time:");
    }
    ok = ok && count_generic_plans(probe, step->statement, &generic_after, err) &&
         count_partitions(probe, &lines, &plan->partitions, err);
    if (ok && lines.count > 0) {
        const int32_t params = program_statement(probe->program, step->statement)->param_count;
        const bool generic = generic_before >= 0 ? generic_after > generic_before
                                                 : params == 0 || plan_text_has_parameter(&lines);
        plan->kind = !has_cached_plan(probe, step) ? PLAN_UNPREPARED
                     : generic                     ? PLAN_GENERIC
                                                   : PLAN_CUSTOM;
        plan->samples = (int64_t)count;
        plan->planning_ms = quantile_median(planning, count);
        plan->execution_ms = quantile_median(execution, count);
        plan->text = plan_text_shortened(&lines);
    }
    return ok;
}

static bool note_plan(const Probe *probe, const Step *step, void *plans, Error *err)
{
    return explain_step(probe, step, (PlanSeen *)plans + step->statement, err);
}

bool explain_plans(const Probe *probe, PlanSeen *plans, Error *err)
{
    return probe_visit(probe, &(ProbeVisitor){note_plan, plans, false}, err);
}

static bool add_planning(const Probe *probe, const Step *step, void *total, Error *err)
{
    List lines = {0};
    const bool ok = explain_once(probe, step, TIME_ALONE, &lines, err);
    *(double *)total += fmax(plan_text_milliseconds(&lines, "Planning Time:"), 0);
    return ok;
}

bool explain_planning(const Probe *probe, double *ms, Error *err)
{
    *ms = 0;
    return probe_visit(probe, &(ProbeVisitor){add_planning, ms, true}, err);
}
