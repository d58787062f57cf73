#include "load/client_results.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "server/conn.h"

#define NO_BREAK_SPACE "\xc2\xa0"

static bool fail_at_statement(const Client *client, size_t index, Error *err)
{
    const Statement *statement = program_statement(client->program, index);
    error_context(err, "%s:%d", statement->file, statement->line);
    return false;
}

bool client_results_store(Client *client, size_t statement, const PGresult *result, Error *err)
{
    const int32_t rows = PQntuples(result);
    if (program_statement(client->program, statement)->store == STORE_GSET && rows != 1) {
        error_set(err, ERROR_SQL, "\\gset needs one row, and got %d", rows);
        return fail_at_statement(client, statement, err);
    }
    for (int32_t column = 0; rows > 0 && column < PQnfields(result); column++) {
        if (!script_state_store(client->script_state, statement, PQfname(result, column),
                                PQgetvalue(result, rows - 1, column), err))
            return false;
    }
    return true;
}

static bool count_rows(Client *client, size_t statement, PGresult *result, Error *err)
{
    const char *rows = PQcmdTuples(result);
    if (rows[0] == '\0') /* BEGIN, for one */
        return true;
    const int64_t count = strtoll(rows, NULL, 10);
    row_counts_note(&client->counts.rows[statement], result, count,
                    client->counts.latencies != NULL);
    client->changed += count;
    if (count > 0 || !client->rows_required)
        return true;
    error_set(err, ERROR_SQL, "the statement found no row");
    error_hint(err, "This workload measures work on a row, so its tables must hold every key.");
    return fail_at_statement(client, statement, err);
}

/* Whether the backend disagrees with us on what we have prepared. */
static bool is_about_preparation(const Client *client, const Sent *sent, const char *state,
                                 const Error *err)
{
    if (sent->kind == SENT_PREPARE)
        return str_equal(state, "42P05"); /* duplicate_prepared_statement */
    return sent->kind == SENT_QUERY && client->preparations[sent->statement].asked &&
           str_equal(state, "26000") && /* invalid_sql_statement_name */
           strstr(err->message, client->preparations[sent->statement].name.text) != NULL;
}

/* Whether an error ends only its transaction, whose outcome it then sets. */
static bool survives(Client *client, const char *state, const Error *err)
{
    if (err->kind != ERROR_SQL || state[0] == '\0')
        return false;
    if (client->outcome != CLIENT_SUCCEEDED) /* the rest of a pipeline, after the first error */
        return true;
    if (str_equal(state, "40P01"))
        client->outcome = CLIENT_DEADLOCKED;
    else if (str_equal(state, "40001"))
        client->outcome = CLIENT_NOT_SERIALIZABLE;
    else if (client->continue_on_error)
        client->outcome = CLIENT_FAILED;
    if (client->outcome == CLIENT_FAILED && client->first_failure == NULL)
        client->first_failure = str_copy(err->message);
    return client->outcome != CLIENT_SUCCEEDED;
}

static bool take_error(Client *client, const Sent *sent, const PGresult *result, Error *err)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    state = state != NULL ? state : "";
    conn_describe_failure(client->conn, result, err);
    client->counts.rows[sent->statement].undone += client->changed;
    client->changed = 0;
    if (is_about_preparation(client, sent, state, err))
        error_hint(err,
                   "A pooler in transaction mode moves clients between backends. Use --protocol "
                   "extended, pool by session, or set max_prepared_statements in PgBouncer 1.21 "
                   "or later. DISCARD ALL or DEALLOCATE in a script has the same effect.");
    else if (sent->kind != SENT_ROLLBACK && survives(client, state, err))
        return true;
    if (str_equal(err->message, "query_wait_timeout"))
        error_hint(err,
                   "PgBouncer had no backend for this client. Use fewer clients, a larger pool, "
                   "or pooling by transaction.");
    /* Mail archives put these in, and the server's message cannot show one. */
    if (strstr(err->message, NO_BREAK_SPACE) != NULL)
        error_hint(err, "That text has a no-break space (U+00A0). Replace it with a plain one.");
    return (sent->kind == SENT_QUERY || sent->kind == SENT_PREPARE) &&
           fail_at_statement(client, sent->statement, err);
}

bool client_results_take(Client *client, const Sent *sent, PGresult **result, Error *err)
{
    switch (PQresultStatus(*result)) {
    case PGRES_COMMAND_OK:
    case PGRES_TUPLES_OK:
    case PGRES_EMPTY_QUERY:
        break;
    case PGRES_PIPELINE_SYNC:
        client->answered++;
        return true;
    case PGRES_PIPELINE_ABORTED:
        return true;
    case PGRES_FATAL_ERROR:
    case PGRES_NONFATAL_ERROR:
    case PGRES_BAD_RESPONSE:
        return take_error(client, sent, *result, err);
    default:
        return copy_in_refuse(err) || fail_at_statement(client, sent->statement, err);
    }
    if (sent->kind == SENT_PREPARE)
        client->preparations[sent->statement].done = true;
    if (sent->kind != SENT_QUERY)
        return true;
    if (!count_rows(client, sent->statement, *result, err))
        return false;
    const StoreMode store = program_statement(client->program, sent->statement)->store;
    if (store == STORE_GSET) {
        PQclear(client->last);
        client->last = *result;
        *result = NULL;
    }
    return store != STORE_ASET || client_results_store(client, sent->statement, *result, err);
}

bool client_results_finish(Client *client, const Sent *sent, int64_t now, Error *err)
{
    bool ok = true;
    if (sent->kind == SENT_PREPARE)
        client->preparations[sent->statement].asked = client->preparations[sent->statement].done;
    if (sent->kind == SENT_QUERY && client->outcome == CLIENT_SUCCEEDED) {
        if (client->counts.latencies != NULL)
            histogram_add(&client->counts.latencies[sent->statement], now - client->since);
        ok = client->last == NULL ||
             client_results_store(client, sent->statement, client->last, err);
    }
    PQclear(client->last);
    client->last = NULL;
    client->since = now;
    client->answered++;
    return ok;
}
