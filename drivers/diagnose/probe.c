#include "diagnose/probe.h"

#include <string.h>

#include "load/client_results.h"
#include "server/stream.h"

bool probe_sql_starts_with(const char *sql, const char *words)
{
    sql += strspn(sql, " \t\n(");
    size_t length = 0;
    while (str_is_name_char(sql[length]))
        length++;
    char *first = str_copy_bytes(sql, length);
    return length > 0 && str_has_word(words, first);
}

/* Passes over the results of any statements before the COPY FROM STDIN, and sends its rows. */
static bool copy_in(const Stream *stream, const Text *rows, Error *err)
{
    for (;;) {
        PGresult *result = NULL;
        if (!stream_result(stream, &result, err))
            return false;
        const ExecStatusType status = PQresultStatus(result);
        const bool earlier = status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK;
        if (!earlier && status != PGRES_COPY_IN)
            conn_describe_failure(stream->conn, result, err);
        PQclear(result);
        if (status == PGRES_COPY_IN)
            return stream_copy_rows(stream, rows, err);
        if (!earlier)
            break;
    }
    Error later;
    PQclear(conn_await(stream->conn, stream->patience, &later));
    return false;
}

static bool run_step(const Probe *probe, const Step *step, Error *err)
{
    PGconn *conn = client_connection(probe->client);
    if (!client_send(probe->client, step)) {
        conn_describe_failure(conn, NULL, err);
        return false;
    }
    const Stream stream = stream_begin(conn, probe->timeout);
    if (step->rows != NULL && !copy_in(&stream, step->rows, err))
        return false;
    PGresult *result = conn_await(conn, probe->timeout, err);
    const bool ok = result != NULL &&
                    (program_statement(probe->program, step->statement)->store == STORE_NOTHING ||
                     client_results_store(probe->client, step->statement, result, err));
    PQclear(result);
    return ok;
}

/* Runs the script up to its first commit, inside a transaction that is left open. */
static bool run_to_commit(const Probe *probe, const ProbeVisitor *visitor, Error *err)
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
        const bool ends = probe_sql_starts_with(source, "commit end rollback abort") &&
                          !str_has_word(source, "to");
        if (ends && (visitor == NULL || !visitor->replaces))
            break;
        if (ends || probe_sql_starts_with(source, "begin start"))
            continue;
        const bool visited =
            visitor != NULL &&
            probe_sql_starts_with(source, "select insert update delete merge with table explain");
        ok = !visited || visitor->visit(probe, &step, visitor->context, err);
        if (visited && visitor->replaces &&
            program_statement(probe->program, step.statement)->store == STORE_NOTHING)
            continue;
        ok = ok && run_step(probe, &step, err) &&
             (PQtransactionStatus(conn) == PQTRANS_INTRANS ||
              FAIL(err, ERROR_SQL, "the script commits in the middle of a command"));
    }
    return ok;
}

bool probe_is_unfit(const Error *err)
{
    return err->kind == ERROR_SQL || err->kind == ERROR_INPUT;
}

static bool roll_back(const Probe *probe, bool ok, Error *err)
{
    if (!ok && !probe_is_unfit(err))
        return false;
    return conn_execute(client_connection(probe->client), "ROLLBACK", probe->timeout, err) && ok;
}

bool probe_visit(const Probe *probe, const ProbeVisitor *visitor, Error *err)
{
    return roll_back(probe, run_to_commit(probe, visitor, err), err);
}

/*
 * A backend takes extra locks when it first meets a partition, so the transaction that is looked
 * at is the second with the same keys.
 */
bool probe_rehearse(const Probe *probe, Error *err)
{
    Rng *rng = script_state_rng(client_script_state(probe->client));
    const Rng before = *rng;
    const bool ok = probe_visit(probe, NULL, err);
    *rng = before;
    return ok;
}

bool probe_locks(const Probe *probe, int64_t *held, int64_t *fast_path, Error *err)
{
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
    return roll_back(probe, ok, err);
}

bool probe_bypasses_policy(const Probe *probe, bool *bypasses, Error *err)
{
    static const char bypassed[] =
        "SELECT count(*) FROM pg_class WHERE relrowsecurity AND NOT row_security_active(oid)";
    const char *locked = str_format(
        "%s AND oid IN (SELECT relation FROM pg_locks WHERE pid = pg_backend_pid())", bypassed);
    double count = 0;
    bool ok = conn_number(probe->monitor, bypassed, probe->timeout, &count, err);
    if (ok && count > 0) {
        ok = run_to_commit(probe, NULL, err) &&
             conn_number(client_connection(probe->client), locked, probe->timeout, &count, err);
        ok = roll_back(probe, ok, err) || probe_is_unfit(err);
    }
    *bypasses = count > 0;
    return ok;
}

/* Adds the OID of each partition that the next transaction locks, with a comma after it. */
static bool add_locked_partitions(const Probe *probe, Text *oids, Error *err)
{
    int32_t pid = 0;
    if (!run_to_commit(probe, NULL, err) ||
        !conn_backend_pid(client_connection(probe->client), probe->timeout, &pid, err))
        return roll_back(probe, false, err);
    char *sql = str_format("SELECT DISTINCT relation FROM pg_locks JOIN pg_class c ON c.oid = "
                           "relation WHERE pid = %d AND relispartition AND relkind IN ('r', 'f')",
                           pid);
    PGresult *result = conn_query(probe->monitor, sql, probe->timeout, err);
    for (int row = 0; row < PQntuples(result); row++)
        text_addf(oids, "%s,", PQgetvalue(result, row, 0));
    PQclear(result);
    return roll_back(probe, result != NULL, err);
}

bool probe_recurrence(const Probe *probe, double *chance, Error *err)
{
    enum { TRANSACTIONS = 3 };
    Text oids = {0};
    for (int32_t i = 0; i < TRANSACTIONS; i++) {
        if (!add_locked_partitions(probe, &oids, err))
            return false;
    }
    char *sql = str_format("SELECT coalesce(sum(n * (n - 1)) / sum(n * %d), 0) FROM (SELECT "
                           "count(*) AS n FROM unnest('{%s0}'::oid[]) AS id WHERE id <> 0 "
                           "GROUP BY id) AS times",
                           TRANSACTIONS - 1, text_string(&oids));
    return conn_number(probe->monitor, sql, probe->timeout, chance, err);
}
