#include "diagnose/probe.h"

#include <string.h>

#include "base/mem.h"
#include "diagnose/plan_text.h"
#include "server/conn.h"

#define EXPLAIN "EXPLAIN (ANALYZE, VERBOSE, TIMING OFF, SUMMARY) "
/* The first few run cold, so a median needs many. A slow statement gets five, if they are bearable.
 */
#define MOST_EXPLAINS 41
#define EXPLAIN_BUDGET (20 * NS_PER_MS)
#define FEW_EXPLAINS 5
#define FEW_EXPLAINS_BUDGET (300 * NS_PER_MS)

static bool starts_with_any(const char *sql, const char *words)
{
    sql += strspn(sql, " \t\n(");
    size_t length = 0;
    while (str_is_name_char(sql[length]))
        length++;
    char *first = str_copy_bytes(sql, length);
    const bool found = length > 0 && str_has_word(words, first);
    free(first);
    return found;
}

static bool run_step(const Probe *probe, const Step *step, Error *err)
{
    PGconn *conn = client_connection(probe->client);
    if (!client_send(probe->client, step)) {
        conn_describe_failure(conn, NULL, err);
        return false;
    }
    PGresult *result = conn_await(conn, probe->timeout, err);
    const bool ok = result != NULL &&
                    (program_statement(probe->program, step->statement)->store == STORE_NOTHING ||
                     client_store(probe->client, step->statement, result, err));
    PQclear(result);
    return ok;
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
static bool send_explain(const Probe *probe, const Step *step, Error *err)
{
    PGconn *conn = client_connection(probe->client);
    const bool prepared = client_has_prepared(probe->client, step->statement);
    const int32_t count = program_statement(probe->program, step->statement)->param_count;
    Text sql = {0};
    if (prepared)
        text_addf(&sql, EXPLAIN "EXECUTE %s", client_prepared_name(step->statement).text);
    else
        text_addf(&sql, EXPLAIN "%s", step->sql);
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
    text_free(&sql);
    return ok;
}

/* Adds the plan's lines, and undoes what running it did. */
static bool explain_once(const Probe *probe, const Step *step, List *lines, Error *err)
{
    PGconn *conn = client_connection(probe->client);
    if (!conn_execute(conn, "SAVEPOINT partbench_probe", probe->timeout, err))
        return false;
    PGresult *result =
        send_explain(probe, step, err) ? conn_await(conn, probe->timeout, err) : NULL;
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
    const bool ok = conn_number(conn, sql, probe->timeout, count, err);
    free(sql);
    return ok;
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
    text_free(&sql);
    free(names);
    return ok;
}

static int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_reals);
    return values[(count - 1) / 2];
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
        list_free(&lines);
        ok = explain_once(probe, step, &lines, err);
        planning[count] = plan_text_milliseconds(&lines, "Planning Time:");
        execution[count++] = plan_text_milliseconds(&lines, "Execution Time:");
    }
    ok = ok && count_generic_plans(probe, step->statement, &generic_after, err) &&
         count_partitions(probe, &lines, &plan->partitions, err);
    if (ok && lines.count > 0) {
        const int32_t params = program_statement(probe->program, step->statement)->param_count;
        const bool generic = generic_before >= 0 ? generic_after > generic_before
                                                 : params == 0 || plan_text_has_parameter(&lines);
        plan->kind = !client_has_prepared(probe->client, step->statement) ? PLAN_UNPREPARED
                     : generic                                            ? PLAN_GENERIC
                                                                          : PLAN_CUSTOM;
        plan->samples = (int64_t)count;
        plan->planning_ms = median(planning, count);
        plan->execution_ms = median(execution, count);
        plan->text = plan_text_shortened(&lines);
    }
    list_free(&lines);
    return ok;
}

/* Runs the script up to its first commit, inside a transaction that is left open. */
static bool run_to_commit(const Probe *probe, PlanSeen *plans, Error *err)
{
    PGconn *conn = client_connection(probe->client);
    ScriptState *script_state = client_script_state(probe->client);
    script_state_begin(script_state, probe->script);
    bool ok = conn_execute(conn, "BEGIN", probe->timeout, err);
    for (Step step;
         ok && (ok = script_state_step(script_state, &step, err)) && step.kind != STEP_DONE;) {
        if (step.kind != STEP_SQL)
            continue;
        const char *source = program_statement(probe->program, step.statement)->source;
        if (starts_with_any(source, "commit end rollback abort") && !str_has_word(source, "to"))
            break;
        if (starts_with_any(source, "begin start"))
            continue;
        if (plans != NULL &&
            starts_with_any(source, "select insert update delete merge with table"))
            ok = explain_step(probe, &step, &plans[step.statement], err);
        ok = ok && run_step(probe, &step, err) &&
             (PQtransactionStatus(conn) == PQTRANS_INTRANS ||
              FAIL(err, ERROR_SQL, "the script commits in the middle of a command"));
    }
    return ok;
}

static bool roll_back(const Probe *probe, bool ok, Error *err)
{
    if (!ok && err->kind != ERROR_SQL && err->kind != ERROR_INPUT)
        return false;
    return conn_execute(client_connection(probe->client), "ROLLBACK", probe->timeout, err) && ok;
}

/*
 * A backend takes extra locks when it first meets a partition, so the transaction that is looked
 * at is the second with the same keys.
 */
static bool warm_up(const Probe *probe, Error *err)
{
    Rng *rng = script_state_rng(client_script_state(probe->client));
    const Rng before = *rng;
    const bool ok = roll_back(probe, run_to_commit(probe, NULL, err), err);
    *rng = before;
    return ok;
}

bool probe_locks(const Probe *probe, int64_t *held, int64_t *fast_path, Error *err)
{
    if (!warm_up(probe, err))
        return false;
    int32_t pid = 0;
    bool ok = run_to_commit(probe, NULL, err) &&
              conn_backend_pid(client_connection(probe->client), probe->timeout, &pid, err);
    char *sql = str_format("SELECT count(*), count(*) FILTER (WHERE fastpath) FROM pg_locks "
                           "WHERE locktype = 'relation' AND pid = %d",
                           pid);
    Pairs counts = {0};
    ok = ok && conn_pairs(probe->monitor, sql, probe->timeout, &counts, err);
    if (ok && counts.count == 1) {
        *held = number_int_or(counts.items[0].name, 0);
        *fast_path = number_int_or(counts.items[0].value, 0);
    }
    pairs_free(&counts);
    free(sql);
    return roll_back(probe, ok, err);
}

bool probe_plans(const Probe *probe, PlanSeen *plans, Error *err)
{
    return roll_back(probe, run_to_commit(probe, plans, err), err);
}
