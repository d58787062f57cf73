/* Sends a script's steps in its protocol, and turns what comes back into a transcript's results. */
#include "answers/transcript_scripts.h"

#include <string.h>

#include "base/digest.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/text.h"
#include "lang/names.h"
#include "lang/script_state.h"
#include "load/client.h"
#include "load/copy_in.h"
#include "server/stream.h"

/* For the rows that are kept to be shown: in all, and for any one result. */
#define KEPT_BYTES (8 * MEGABYTE)
#define KEPT_BYTES_EACH (MEGABYTE / 8)
#define KEPT_BYTES_AT_LEAST 1024

typedef enum { SENT_QUERY, SENT_PREPARE, SENT_SYNC } SentKind;

typedef struct {
    SentKind kind;
    size_t execution; /* for a sync, the last before it */
} Sent;

struct Recorder {
    PGconn *conn;
    const Program *program;
    int64_t timeout;
    Transcript *transcript;
    SqlTokens *tokens; /* for each statement */
    bool *prepared;
    int64_t room;
    bool has_stored; /* so a variable may hold a wrong answer */

    ScriptState *state;
    const Text *rows; /* for the COPY FROM STDIN that was last sent */
    bool failed;      /* this transaction */
    Sent *sent;       /* more than one only in a pipeline */
    size_t sent_count;
};

/* One command's results, as they come. */
typedef struct {
    Stream stream;
    Execution *execution;
    QueryResult *open; /* the one whose rows are coming */
    int64_t room;
    const char **values;
    PGresult *last_row; /* of the latest result */
} Reading;

Recorder *recorder_new(PGconn *conn, const Program *program, int64_t timeout,
                       Transcript *transcript)
{
    const size_t count = program_statement_count(program);
    Recorder *recorder = mem_alloc(1, sizeof *recorder);
    *recorder = (Recorder){conn, program, timeout, transcript, .room = KEPT_BYTES};
    recorder->tokens = mem_alloc(count, sizeof *recorder->tokens);
    recorder->prepared = mem_alloc(count, sizeof *recorder->prepared);
    for (size_t i = 0; i < count; i++) {
        list_add(&transcript->statements, program_statement(program, i)->source);
        recorder->tokens[i] = sql_tokens_new(program_statement(program, i)->source);
    }
    PQsetnonblocking(conn, 1);
    return recorder;
}

static QueryResult *open_result(const Recorder *recorder, Reading *reading, const PGresult *from)
{
    if (reading->open != NULL)
        return reading->open;
    Execution *execution = reading->execution;
    const SqlSpan sql =
        sql_item(recorder->tokens[execution->statement].all, ";", execution->result_count);
    QueryResult *result = reading->open = MEM_PUSH(execution->results, execution->result_count);
    for (int i = 0; i < PQnfields(from); i++)
        query_result_add_column(result, PQfname(from, i), PQftype(from, i));
    result->order = sql_row_order(sql, &result->columns);
    reading->values = mem_resize(reading->values, result->columns.count, sizeof *reading->values);
    reading->room = number_max(KEPT_BYTES_AT_LEAST, number_min(recorder->room, KEPT_BYTES_EACH));
    PQclear(reading->last_row);
    reading->last_row = NULL;
    return result;
}

static void stop(Recorder *recorder)
{
    recorder->failed = recorder->transcript->stopped = true;
}

static bool store_last_row(Recorder *recorder, const Reading *reading, Error *err)
{
    const PGresult *row = reading->last_row;
    recorder->has_stored = true;
    for (int i = 0; i < PQnfields(row); i++) {
        if (!script_state_store(recorder->state, reading->execution->statement, PQfname(row, i),
                                PQgetvalue(row, PQntuples(row) - 1, i), err))
            return false;
    }
    return true;
}

static StoreMode store_mode(const Recorder *recorder, const Reading *reading)
{
    return program_statement(recorder->program, reading->execution->statement)->store;
}

/* Takes over `from`. */
static bool take_rows(Recorder *recorder, Reading *reading, PGresult *from, Error *err)
{
    QueryResult *result = open_result(recorder, reading, from);
    const int64_t room = reading->room;
    for (int row = 0; row < PQntuples(from); row++) {
        for (int i = 0; i < PQnfields(from); i++)
            reading->values[i] = PQgetisnull(from, row, i) ? NULL : PQgetvalue(from, row, i);
        query_result_add_row(result, reading->values, &reading->room);
    }
    recorder->room -= room - reading->room;
    if (PQresultStatus(from) != PGRES_SINGLE_TUPLE) {
        result->has_rows = PQresultStatus(from) == PGRES_TUPLES_OK;
        result->tag = str_copy(PQcmdStatus(from));
        query_result_finish(result);
        reading->open = NULL;
    }
    if (PQntuples(from) > 0) {
        PQclear(reading->last_row);
        reading->last_row = from;
    } else {
        PQclear(from);
    }
    return reading->open != NULL || store_mode(recorder, reading) != STORE_ASET ||
           store_last_row(recorder, reading, err);
}

/* The rows that came before an error do not count, as their number depends on the plan. */
static bool take_error(Recorder *recorder, Reading *reading, const PGresult *from, Error *err)
{
    const char *state = PQresultErrorField(from, PG_DIAG_SQLSTATE);
    conn_describe_failure(recorder->conn, from, err);
    if (state == NULL || err->kind != ERROR_SQL)
        return false;
    /* The extended protocol tells of a failed commit after its statement's own result. */
    if (program_statement(recorder->program, reading->execution->statement)->protocol !=
            PROTOCOL_SIMPLE &&
        reading->execution->result_count > 0)
        reading->open = reading->execution->results;
    QueryResult *result = open_result(recorder, reading, from);
    *result = (QueryResult){.sqlstate = str_copy(state), .message = str_copy(err->message)};
    reading->open = NULL;
    recorder->failed = true;
    if (!str_equal(state, "40P01") && !str_equal(state, "40001"))
        stop(recorder);
    return true;
}

/* Takes over `from`. */
static bool take_result(Recorder *recorder, SentKind kind, Reading *reading, PGresult *from,
                        Error *err)
{
    const ExecStatusType status = PQresultStatus(from);
    const bool succeeded = status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK ||
                           status == PGRES_SINGLE_TUPLE || status == PGRES_EMPTY_QUERY;
    if (succeeded && kind == SENT_QUERY)
        return take_rows(recorder, reading, from, err);
    if (!succeeded && kind == SENT_PREPARE)
        recorder->prepared[reading->execution->statement] = false;
    bool ok = true;
    if (status == PGRES_FATAL_ERROR)
        ok = take_error(recorder, reading, from, err);
    else if (status == PGRES_COPY_IN && recorder->rows != NULL)
        ok = stream_copy_rows(&reading->stream, recorder->rows, err);
    else if (!succeeded && status != PGRES_PIPELINE_ABORTED && status != PGRES_PIPELINE_SYNC)
        ok = copy_in_refuse(err);
    PQclear(from);
    return ok;
}

static bool receive_one(Recorder *recorder, const Sent *sent, Error *err)
{
    const Stream stream = stream_begin(recorder->conn, recorder->timeout);
    Reading reading = {stream, .execution = &recorder->transcript->executions[sent->execution]};
    if (sent->kind == SENT_QUERY)
        PQsetSingleRowMode(recorder->conn);
    bool ok = true;
    for (bool done = false; ok && !done;) {
        PGresult *result = NULL;
        ok = stream_result(&stream, &result, err);
        /* A commit that fails gives an error, and perhaps a NULL, before its sync. */
        done = sent->kind == SENT_SYNC ? PQresultStatus(result) == PGRES_PIPELINE_SYNC
                                       : result == NULL;
        if (result != NULL)
            ok = take_result(recorder, sent->kind, &reading, result, err);
        else if (ok)
            ok = stream_sent(&stream, PQstatus(recorder->conn) == CONNECTION_OK, err);
    }
    if (ok && sent->kind == SENT_QUERY && !recorder->failed &&
        store_mode(recorder, &reading) == STORE_GSET) {
        const Execution *execution = reading.execution;
        if (execution->result_count > 0 &&
            execution->results[execution->result_count - 1].rows == 1)
            ok = store_last_row(recorder, &reading, err);
        else
            stop(recorder);
    }
    PQclear(reading.last_row);
    return ok;
}

static bool receive_all(Recorder *recorder, Error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < recorder->sent_count; i++)
        ok = receive_one(recorder, &recorder->sent[i], err);
    recorder->sent_count = 0;
    return ok;
}

static bool in_pipeline(const Recorder *recorder)
{
    return PQpipelineStatus(recorder->conn) != PQ_PIPELINE_OFF;
}

static bool check(const Recorder *recorder, int accepted, Error *err)
{
    if (!accepted)
        conn_describe_failure(recorder->conn, NULL, err);
    return accepted;
}

/* `accepted` is libpq's answer to the call that sent it. Outside a pipeline, awaits the results. */
static bool expect(Recorder *recorder, int accepted, SentKind kind, Error *err)
{
    if (!check(recorder, accepted, err))
        return false;
    *MEM_PUSH(recorder->sent, recorder->sent_count) =
        (Sent){kind, recorder->transcript->execution_count - 1};
    return in_pipeline(recorder) || receive_all(recorder, err);
}

/* Gives the names, and the text before, between and after them. As in pgbench, quotes hide none. */
static void split_at_variables(const char *source, List *names, List *texts)
{
    const char *done = source;
    for (const char *at = source; (at = strchr(at, ':')) != NULL; at++) {
        const size_t length = name_length(at + 1);
        if (length == 0 || (at > source && at[-1] == ':'))
            continue;
        list_add_owned(texts, str_copy_bytes(done, (size_t)(at - done)));
        list_add_owned(names, str_copy_bytes(at + 1, length));
        done = at + 1 + length;
    }
    list_add(texts, done);
}

/* A value that holds the very text after its variable is cut there, and the next gets the rest. */
static void read_pasted(const char *sql, const List *names, const List *texts, Pairs *values)
{
    const char *end = sql + strlen(sql) - strlen(texts->items[names->count]);
    const char *at = strstr(sql, texts->items[0]);
    for (size_t i = 0; at != NULL && i < names->count; i++) {
        at += strlen(texts->items[i]);
        if (at > end)
            return;
        const char *next =
            i + 1 == names->count ? end : strstr(at + (at < end), texts->items[i + 1]);
        if (next == NULL)
            next = strstr(at, texts->items[i + 1]);
        char *value = str_copy_bytes(at, (size_t)((next != NULL ? next : end) - at));
        const char *known = pairs_get(values, names->items[i]);
        if (known == NULL && (value[0] != ':' || !str_equal(value + 1, names->items[i])))
            pairs_set(values, names->items[i], value);
        at = next;
    }
}

/* Sets each variable of the statement by its name, without the colon. One that is undefined is left
 * out. */
static void step_values(const Statement *statement, const Step *step, Pairs *values)
{
    List names = {0};
    List texts = {0};
    split_at_variables(statement->source, &names, &texts);
    const size_t params = (size_t)statement->param_count;
    if (statement->sql == NULL) {
        read_pasted(step->sql, &names, &texts, values);
        return;
    }
    /* A comment before the statement may have taken the first parameters. */
    for (size_t i = 0; params >= names.count && i < names.count; i++) {
        const char *value = step->params[params - names.count + i];
        if (value != NULL)
            pairs_set(values, names.items[i], value);
    }
}

static bool send_statement(Recorder *recorder, const Step *step, Error *err)
{
    PGconn *conn = recorder->conn;
    Transcript *transcript = recorder->transcript;
    const Statement *statement = program_statement(recorder->program, step->statement);
    Execution *execution = MEM_PUSH(transcript->executions, transcript->execution_count);
    execution->transaction = transcript->transactions;
    execution->statement = step->statement;
    step_values(statement, step, &execution->values);
    recorder->rows = step->rows;
    if (step->rows != NULL)
        execution->rows_digest = digest_string(DIGEST_START, text_string(step->rows));

    const int32_t count = statement->param_count;
    if (statement->protocol == PROTOCOL_SIMPLE)
        return expect(recorder, PQsendQuery(conn, step->sql), SENT_QUERY, err);
    if (statement->protocol == PROTOCOL_EXTENDED)
        return expect(recorder,
                      PQsendQueryParams(conn, step->sql, count, NULL, step->params, NULL, NULL, 0),
                      SENT_QUERY, err);
    const Label name = client_prepared_name(step->statement);
    if (!recorder->prepared[step->statement]) {
        recorder->prepared[step->statement] = true;
        if (!expect(recorder, PQsendPrepare(conn, name.text, step->sql, count, NULL), SENT_PREPARE,
                    err))
            return false;
    }
    return recorder->failed ||
           expect(recorder,
                  PQsendQueryPrepared(conn, name.text, count, step->params, NULL, NULL, 0),
                  SENT_QUERY, err);
}

/* One with no statement before it in the pipeline has nothing to commit. */
static bool send_sync(Recorder *recorder, Error *err)
{
    return recorder->sent_count == 0 ||
           expect(recorder, PQpipelineSync(recorder->conn), SENT_SYNC, err);
}

static bool end_pipeline(Recorder *recorder, Error *err)
{
    return send_sync(recorder, err) && receive_all(recorder, err) &&
           check(recorder, PQexitPipelineMode(recorder->conn), err);
}

static bool take_step(Recorder *recorder, const Step *step, Error *err)
{
    switch (step->kind) {
    case STEP_SQL:
        return send_statement(recorder, step, err);
    case STEP_PIPELINE_START:
        return check(recorder, PQenterPipelineMode(recorder->conn), err);
    case STEP_PIPELINE_SYNC:
        return send_sync(recorder, err);
    case STEP_PIPELINE_END:
        return end_pipeline(recorder, err);
    default:
        return true;
    }
}

bool recorder_run(Recorder *recorder, ScriptState *state, size_t script, Error *err)
{
    recorder->state = state;
    recorder->failed = false;
    script_state_begin(state, script);
    for (Step step = {.kind = STEP_SQL}; !recorder->failed && step.kind != STEP_DONE;) {
        if (script_state_step(state, &step, err)) {
            if (!take_step(recorder, &step, err))
                return false;
        } else if (recorder->has_stored) { /* the answer that \set cannot take is recorded */
            stop(recorder);
        } else {
            return false;
        }
    }
    if (!recorder->failed &&
        (in_pipeline(recorder) || PQtransactionStatus(recorder->conn) != PQTRANS_IDLE))
        return FAIL_HINT(err, ERROR_SQL,
                         "End it with COMMIT, and each pipeline with \\endpipeline.",
                         "the script ended inside a transaction");
    recorder->transcript->transactions++;
    return (!in_pipeline(recorder) || end_pipeline(recorder, err)) &&
           (PQtransactionStatus(recorder->conn) == PQTRANS_IDLE ||
            conn_execute(recorder->conn, "ROLLBACK", recorder->timeout, err));
}
