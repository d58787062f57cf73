#include "load/client.h"

#include "base/mem.h"
#include "base/text.h"
#include "load/client_results.h"
#include "server/conn.h"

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
    mem_free(client->preparations);
    mem_free(client->sent);
    mem_free(client->first_failure);
    mem_free(client);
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

ClientTrips client_trips(const Client *client)
{
    return client->trips;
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
    client->trips.transactions++;
    client->changed = 0;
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

bool client_send(Client *client, const Step *step)
{
    const Statement *statement = program_statement(client->program, step->statement);
    if (statement->protocol == PROTOCOL_SIMPLE)
        return PQsendQuery(client->conn, step->sql) == 1;
    const int32_t count = statement->param_count;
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

/* Sends what the socket has room for, and takes the answers that have arrived. */
static bool exchange(Client *client, int64_t now, bool *unsent, Error *err)
{
    /* Before receiving, because a flush that must wait may itself read answers. */
    *unsent = PQflush(client->conn) > 0;
    bool ok = true;
    while (ok && client->answered < client->sent_count && !PQisBusy(client->conn)) {
        const Sent *sent = &client->sent[client->answered];
        PGresult *result = PQgetResult(client->conn);
        if (client->copy.rows != NULL && PQresultStatus(result) == PGRES_COPY_IN) {
            PQclear(result);
            if (*unsent)
                break;
            ok = copy_in_send(&client->copy, client->conn, err);
            *unsent = PQflush(client->conn) > 0;
            continue;
        }
        if (result != NULL)
            ok = client_results_take(client, sent, &result, err);
        else if (sent->kind != SENT_SYNC)
            ok = client_results_finish(client, sent, now, err);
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
    const Statement *statement = program_statement(client->program, step->statement);
    if (statement->protocol == PROTOCOL_PREPARED && !preparation->asked) {
        const int32_t count = statement->param_count;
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
    client->copy = (CopyIn){.rows = step->rows};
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
    client->trips.round_trips++;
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
            bool unsent = false;
            ok = exchange(client, now, &unsent, err);
            if (ok && client->answered < client->sent_count)
                return unsent ? CLIENT_WAITS_FOR_ROOM : CLIENT_WAITS_FOR_INPUT;
            ok = ok && move_on(client, err);
            break;
        }
        }
    }
    return CLIENT_BROKEN;
}
