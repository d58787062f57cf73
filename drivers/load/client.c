/* Sends a script's statements over one connection, and takes in the answers. */
#include "load/client.h"

#include <string.h>

#include "base/mem.h"
#include "base/text.h"
#include "server/conn.h"

#define NO_BREAK_SPACE "\xc2\xa0"

typedef enum {
    STATE_UNCONNECTED,
    STATE_CONNECTING,
    STATE_STEPPING,  /* the script's next step is due */
    STATE_PREPARING, /* the held step follows once its statement is prepared */
    STATE_RECEIVING, /* until everything sent is answered */
    STATE_SLEEPING,
    STATE_ROLLING_BACK,
} State;

typedef enum { SENT_QUERY, SENT_PREPARE, SENT_SYNC, SENT_ROLLBACK } SentKind;

typedef struct {
    SentKind kind;
    size_t statement;
} Sent;

typedef struct {
    Label name;
    bool asked;
    bool done;
} Preparation;

struct Client {
    PGconn *conn;
    const Program *program;
    Protocol protocol;
    ScriptState *script_state;
    const Pairs *endpoint;
    bool rows_required;
    bool continue_on_error;
    char *first_failure;
    Preparation *preparations;
    ClientActivity activity;

    State state;
    ClientProgress outcome; /* of this transaction so far */
    StatementCounts counts;
    Step held;
    int64_t since; /* when the statement now being answered began to be */
    int64_t wake_at;
    int64_t connection_time;
    PGresult *last; /* kept for \gset, which wants only a command's last result */
    Sent *sent;     /* more than one only in a pipeline */
    size_t sent_count;
    size_t sent_room;
    size_t answered;
};

Label client_prepared_name(size_t statement)
{
    Label name;
    snprintf(name.text, sizeof name.text, "p%zu", statement);
    return name;
}

Client *client_new(const ClientOptions *options, const ScriptSeed *seed)
{
    const Program *program = options->program;
    const size_t statements = program_statement_count(program);
    Client *client = mem_alloc(1, sizeof *client);
    client->endpoint = options->endpoint;
    client->program = program;
    client->protocol = program_protocol(program);
    client->script_state = script_state_new(program, seed);
    client->rows_required = options->rows_required;
    client->continue_on_error = options->continue_on_error;
    client->preparations = mem_alloc(statements, sizeof *client->preparations);
    for (size_t i = 0; i < statements; i++)
        client->preparations[i].name = client_prepared_name(i);
    client->activity.waiting_since = INT64_MAX;
    client->activity.script_rng = rng_seeded(seed->choice_seed);
    /* Apart, so that clients do not queue for one row all through a warm-up's keys. */
    client->activity.next_key = (size_t)(seed->rng_seed >> 32);
    return client;
}

void client_free(Client *client)
{
    if (client == NULL)
        return;
    PQclear(client->last);
    PQfinish(client->conn);
    script_state_free(client->script_state);
    free(client->preparations);
    free(client->sent);
    free(client->first_failure);
    free(client);
}

bool client_connect(Client *client, int64_t patience, Error *err)
{
    if (client->conn == NULL)
        client->conn = conn_open(client->endpoint, patience, err);
    PQsetnonblocking(client->conn, 1);
    return client->conn != NULL;
}

void client_disconnect(Client *client)
{
    PQfinish(client->conn);
    client->conn = NULL;
    for (size_t i = 0; i < program_statement_count(client->program); i++)
        client->preparations[i].asked = client->preparations[i].done = false;
}

bool client_is_connecting(const Client *client)
{
    return client->conn == NULL || client->state == STATE_CONNECTING;
}

int64_t client_connection_time(const Client *client)
{
    return client->connection_time;
}

const char *client_first_failure(const Client *client)
{
    return client->first_failure;
}

PGconn *client_connection(const Client *client)
{
    return client->conn;
}

ScriptState *client_script_state(const Client *client)
{
    return client->script_state;
}

ClientActivity *client_activity(Client *client)
{
    return &client->activity;
}

bool client_has_prepared(const Client *client, size_t statement)
{
    return client->preparations[statement].done;
}

int64_t client_wake_time(const Client *client)
{
    return client->wake_at;
}

void client_begin(Client *client, size_t script, const StatementCounts *counts)
{
    script_state_begin(client->script_state, script);
    client->state = client->conn != NULL ? STATE_STEPPING : STATE_UNCONNECTED;
    client->outcome = CLIENT_SUCCEEDED;
    client->counts = *counts;
    client->connection_time = 0;
}

void client_retry(Client *client)
{
    script_state_retry(client->script_state);
    client->outcome = CLIENT_SUCCEEDED;
}

bool client_read(Client *client, Error *err)
{
    if (client_is_connecting(client) || PQconsumeInput(client->conn))
        return true;
    conn_describe_failure(client->conn, NULL, err);
    err->kind = ERROR_CRASH;
    return false;
}

static bool fail_at_statement(const Client *client, size_t index, Error *err)
{
    const Statement *statement = program_statement(client->program, index);
    error_context(err, "%s:%d", statement->file, statement->line);
    return false;
}

bool client_send(Client *client, const Step *step)
{
    if (client->protocol == PROTOCOL_SIMPLE)
        return PQsendQuery(client->conn, step->sql) == 1;
    const int32_t count = program_statement(client->program, step->statement)->param_count;
    const Preparation *preparation = &client->preparations[step->statement];
    if (preparation->asked)
        return PQsendQueryPrepared(client->conn, preparation->name.text, count, step->params, NULL,
                                   NULL, 0) == 1;
    return PQsendQueryParams(client->conn, step->sql, count, NULL, step->params, NULL, NULL, 0) ==
           1;
}

/* `accepted` is libpq's answer to the call that sent it. */
static bool note_sent(Client *client, bool accepted, SentKind kind, size_t statement, Error *err)
{
    if (!accepted) {
        conn_describe_failure(client->conn, NULL, err);
        return false;
    }
    if (client->sent_count == client->sent_room) { /* scripts have no loops, so this soon stops */
        client->sent_room = 2 * client->sent_room + 2;
        client->sent = mem_resize(client->sent, client->sent_room, sizeof *client->sent);
    }
    client->sent[client->sent_count++] = (Sent){kind, statement};
    return true;
}

bool client_store(Client *client, size_t statement, const PGresult *result, Error *err)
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
    const bool none = rows[0] == '0';
    (none ? client->counts.found_nothing : client->counts.found_rows)[statement]++;
    if (!none || !client->rows_required)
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

/* May keep the result, in which case it sets *result to NULL. */
static bool take_result(Client *client, const Sent *sent, PGresult **result, Error *err)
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
        error_set(err, ERROR_SQL, "COPY to or from the client cannot run in a script");
        error_hint(err, "As in pgbench, use a file on the server.");
        return fail_at_statement(client, sent->statement, err);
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
    return store != STORE_ASET || client_store(client, sent->statement, *result, err);
}

static bool finish_sent(Client *client, const Sent *sent, int64_t now, Error *err)
{
    bool ok = true;
    if (sent->kind == SENT_PREPARE)
        client->preparations[sent->statement].asked = client->preparations[sent->statement].done;
    if (sent->kind == SENT_QUERY && client->outcome == CLIENT_SUCCEEDED) {
        if (client->counts.latencies != NULL)
            histogram_add(&client->counts.latencies[sent->statement], now - client->since);
        ok = client->last == NULL || client_store(client, sent->statement, client->last, err);
    }
    PQclear(client->last);
    client->last = NULL;
    client->since = now;
    client->answered++;
    return ok;
}

/* Takes the answers that have arrived. */
static bool receive(Client *client, int64_t now, Error *err)
{
    bool ok = true;
    while (ok && client->answered < client->sent_count && !PQisBusy(client->conn)) {
        const Sent *sent = &client->sent[client->answered];
        PGresult *result = PQgetResult(client->conn);
        if (result != NULL)
            ok = take_result(client, sent, &result, err);
        else if (sent->kind != SENT_SYNC)
            ok = finish_sent(client, sent, now, err);
        else if (PQstatus(client->conn) == CONNECTION_BAD)
            ok = client_read(client, err);
        PQclear(result);
    }
    return ok;
}

static bool in_pipeline(const Client *client)
{
    return PQpipelineStatus(client->conn) != PQ_PIPELINE_OFF;
}

/* A statement is prepared when first met, as in pgbench: it may use a table made just before. */
static bool send_statement(Client *client, const Step *step, Error *err)
{
    Preparation *preparation = &client->preparations[step->statement];
    if (client->protocol == PROTOCOL_PREPARED && !preparation->asked) {
        const int32_t count = program_statement(client->program, step->statement)->param_count;
        preparation->asked = true;
        if (!note_sent(client,
                       PQsendPrepare(client->conn, preparation->name.text, step->sql, count, NULL),
                       SENT_PREPARE, step->statement, err))
            return false;
        if (!in_pipeline(client)) {
            client->held = *step;
            client->state = STATE_PREPARING;
            return true;
        }
    }
    client->state = in_pipeline(client) ? STATE_STEPPING : STATE_RECEIVING;
    return note_sent(client, client_send(client, step), SENT_QUERY, step->statement, err);
}

static bool take_step(Client *client, const Step *step, int64_t now, Error *err)
{
    client->since = now;
    switch (step->kind) {
    case STEP_SQL:
        return send_statement(client, step, err);
    case STEP_SLEEP:
        client->wake_at = now + number_min(step->sleep_ns, CONN_PATIENT);
        client->state = STATE_SLEEPING;
        return true;
    case STEP_PIPELINE_START:
        return PQenterPipelineMode(client->conn) == 1 ||
               note_sent(client, false, SENT_SYNC, 0, err);
    case STEP_PIPELINE_END:
        client->state = STATE_RECEIVING;
        return note_sent(client, PQpipelineSync(client->conn), SENT_SYNC, 0, err);
    case STEP_PIPELINE_SYNC:
#ifdef LIBPQ_HAS_SEND_PIPELINE_SYNC /* which does not flush, and is what pgbench calls */
        return note_sent(client, PQsendPipelineSync(client->conn), SENT_SYNC, 0, err);
#else
        return note_sent(client, PQpipelineSync(client->conn), SENT_SYNC, 0, err);
#endif
    case STEP_DONE:
        break;
    }
    return FAIL_HINT(err, ERROR_SQL, "End it with COMMIT, and each pipeline with \\endpipeline.",
                     "the script ended inside a transaction");
}

static bool is_idle(const Client *client)
{
    return PQtransactionStatus(client->conn) == PQTRANS_IDLE && !in_pipeline(client);
}

/* Everything sent is answered. Goes on with the script, or rolls back a failed transaction. */
static bool move_on(Client *client, Error *err)
{
    const State before = client->state;
    client->sent_count = client->answered = 0;
    client->state = STATE_STEPPING;
    for (PGnotify *notify = PQnotifies(client->conn); notify != NULL;
         notify = PQnotifies(client->conn))
        PQfreemem(notify);
    if (in_pipeline(client) && PQexitPipelineMode(client->conn) != 1)
        return note_sent(client, false, SENT_SYNC, 0, err);
    if (client->outcome == CLIENT_SUCCEEDED)
        return before != STATE_PREPARING || send_statement(client, &client->held, err);
    if (is_idle(client))
        return true;
    client->state = STATE_ROLLING_BACK;
    return note_sent(client, PQsendQuery(client->conn, "ROLLBACK"), SENT_ROLLBACK, 0, err);
}

/* Gives CLIENT_SUCCEEDED once there is a connection. */
static ClientProgress go_on_connecting(Client *client, int64_t now, Error *err)
{
    PostgresPollingStatusType status = PGRES_POLLING_WRITING;
    if (client->state == STATE_UNCONNECTED) {
        client->conn = conn_start(client->endpoint);
        client->state = STATE_CONNECTING;
        client->since = now;
    } else {
        status = PQconnectPoll(client->conn);
    }
    if (status == PGRES_POLLING_FAILED || PQstatus(client->conn) == CONNECTION_BAD) {
        conn_describe_refusal(client->conn, err);
        return CLIENT_BROKEN;
    }
    if (status != PGRES_POLLING_OK)
        return status == PGRES_POLLING_READING ? CLIENT_WAITS_FOR_INPUT : CLIENT_WAITS_FOR_ROOM;
    PQsetnonblocking(client->conn, 1);
    client->connection_time = now - client->since;
    client->state = STATE_STEPPING;
    return CLIENT_SUCCEEDED;
}

ClientProgress client_advance(Client *client, int64_t now, Error *err)
{
    for (bool ok = true; ok;) {
        Step step;
        switch (client->state) {
        case STATE_UNCONNECTED:
        case STATE_CONNECTING: {
            const ClientProgress progress = go_on_connecting(client, now, err);
            if (progress != CLIENT_SUCCEEDED)
                return progress;
            break;
        }
        case STATE_STEPPING:
            if (client->outcome != CLIENT_SUCCEEDED)
                return client->outcome;
            ok = script_state_step(client->script_state, &step, err);
            if (ok && step.kind == STEP_DONE && is_idle(client))
                return CLIENT_SUCCEEDED;
            ok = ok && take_step(client, &step, now, err);
            break;
        case STATE_SLEEPING:
            if (now < client->wake_at)
                return CLIENT_SLEEPS;
            client->state = STATE_STEPPING;
            break;
        case STATE_PREPARING:
        case STATE_RECEIVING:
        case STATE_ROLLING_BACK: {
            /* Before receiving, because a flush that must wait may itself read answers. */
            const bool unsent = PQflush(client->conn) > 0;
            ok = receive(client, now, err);
            if (ok && client->answered < client->sent_count)
                return unsent ? CLIENT_WAITS_FOR_ROOM : CLIENT_WAITS_FOR_INPUT;
            ok = ok && move_on(client, err);
            break;
        }
        }
    }
    return CLIENT_BROKEN;
}
