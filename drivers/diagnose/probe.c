#include "diagnose/probe.h"

#include <string.h>

#include "base/mem.h"
#include "server/conn.h"

bool probe_sql_starts_with(const char *sql, const char *words)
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
    pairs_free(&counts);
    free(sql);
    return roll_back(probe, ok, err);
}
