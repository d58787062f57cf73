#include "server/conn.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/text.h"
#include "base/file.h"

static _Thread_local bool cleaning_up;

void conn_ignore_interrupt(void)
{
    cleaning_up = true;
}

static bool wait_for(const PGconn *conn, short events, int64_t began, int64_t patience, Error *err)
{
    struct pollfd watched = {.fd = PQsocket(conn), .events = events};
    while (cleaning_up || interrupt_check(err)) {
        if (watched.fd < 0 || poll(&watched, 1, 50) > 0)
            return true;
        if (interrupt_is_overdue(began, patience))
            return FAIL(err, ERROR_TIMEOUT, "the server did not answer within %g s",
                        clock_seconds(patience));
    }
    return false;
}

static void drop_notice(void *context, const PGresult *notice)
{
    (void)context;
    (void)notice;
}

PGconn *conn_start(const Pairs *endpoint)
{
    const char **names = mem_alloc(endpoint->count + 1, sizeof *names);
    const char **values = mem_alloc(endpoint->count + 1, sizeof *values);
    for (size_t i = 0; i < endpoint->count; i++) {
        names[i] = endpoint->items[i].name;
        values[i] = endpoint->items[i].value;
    }
    PGconn *conn = PQconnectStartParams(names, values, 1);
    mem_free(names); /* a client thread has no arena, and may connect for each transaction */
    mem_free(values);
    PQsetNoticeReceiver(conn, drop_notice, NULL);
    return conn;
}

void conn_describe_refusal(const PGconn *conn, Error *err)
{
    error_set(err, ERROR_CRASH, "could not connect to the server");
    error_detail(err, "%s", PQerrorMessage(conn));
}

PGconn *conn_open(const Pairs *endpoint, int64_t patience, Error *err)
{
    const int64_t began = clock_now();
    PGconn *conn = conn_start(endpoint);
    PostgresPollingStatusType state =
        PQstatus(conn) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    while (state != PGRES_POLLING_OK) {
        if (state == PGRES_POLLING_FAILED)
            conn_describe_refusal(conn, err);
        if (state == PGRES_POLLING_FAILED ||
            !wait_for(conn, state == PGRES_POLLING_READING ? POLLIN : POLLOUT, began, patience,
                      err)) {
            PQfinish(conn);
            return NULL;
        }
        state = PQconnectPoll(conn);
    }
    return conn;
}

void conn_describe_failure(const PGconn *conn, const PGresult *result, Error *err)
{
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const char *severity = PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED);
    if (message == NULL) {
        const bool lost = PQstatus(conn) == CONNECTION_BAD;
        error_set(err, lost ? ERROR_CRASH : ERROR_SQL, "%s",
                  lost ? "the connection to the server was lost" : "libpq refused the command");
        error_detail(err, "%s", PQerrorMessage(conn));
        return;
    }
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
    const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
    ErrorKind kind = ERROR_SQL;
    if (severity != NULL && !str_equal(severity, "ERROR"))
        kind = ERROR_CRASH;
    else if (state != NULL && str_equal(state, "53100")) /* disk_full */
        kind = ERROR_SYSTEM;
    else if (str_equal(message, "out of memory")) /* a full lock table has the same SQLSTATE */
        kind = ERROR_MEMORY;
    error_set(err, kind, "%s", message);
    snprintf(err->sqlstate, sizeof err->sqlstate, "%s", state != NULL ? state : "XX000");
    error_detail(err, "%s", detail != NULL ? detail : "");
    error_hint(err, "%s", hint != NULL ? hint : "");
}

/* Until PQgetResult() will not block. */
static bool await_answer(PGconn *conn, int64_t began, int64_t patience, Error *err)
{
    while (PQisBusy(conn)) {
        const int unsent = PQflush(conn);
        if (unsent >= 0 &&
            !wait_for(conn, unsent ? POLLIN | POLLOUT : POLLIN, began, patience, err))
            return false;
        if (unsent < 0 || !PQconsumeInput(conn)) {
            conn_describe_failure(conn, NULL, err);
            return false;
        }
    }
    return true;
}

PGresult *conn_await(PGconn *conn, int64_t patience, Error *err)
{
    const int64_t began = clock_now();
    PGresult *last = NULL;
    bool failed = false;
    Error later;
    while (await_answer(conn, began, patience, failed ? &later : err)) {
        PGresult *result = PQgetResult(conn);
        if (result == NULL && last == NULL)
            conn_describe_failure(conn, NULL, err);
        if (result == NULL && !failed)
            return last;
        if (result == NULL)
            break;
        PQclear(last);
        last = result;
        const ExecStatusType status = PQresultStatus(result);
        if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT || status == PGRES_COPY_BOTH) {
            error_set(err, ERROR_SQL, "COPY to or from the client is not supported here");
            break;
        }
        if (status == PGRES_FATAL_ERROR && !failed) {
            conn_describe_failure(conn, result, err);
            failed = true;
        }
    }
    PQclear(last);
    return NULL;
}

PGresult *conn_query(PGconn *conn, const char *sql, int64_t patience, Error *err)
{
    if (!cleaning_up && !interrupt_check(err))
        return NULL;
    if (PQsendQuery(conn, sql))
        return conn_await(conn, patience, err);
    conn_describe_failure(conn, NULL, err);
    return NULL;
}

bool conn_execute(PGconn *conn, const char *sql, int64_t patience, Error *err)
{
    PGresult *result = conn_query(conn, sql, patience, err);
    PQclear(result);
    return result != NULL;
}

bool conn_number(PGconn *conn, const char *sql, int64_t patience, double *value, Error *err)
{
    PGresult *result = conn_query(conn, sql, patience, err);
    if (result == NULL)
        return false;
    const bool ok = PQntuples(result) > 0 && PQnfields(result) > 0 &&
                    number_parse_real(PQgetvalue(result, 0, 0), value);
    PQclear(result);
    return ok || FAIL(err, ERROR_SQL, "no number came from: %s", sql);
}

bool conn_pairs(PGconn *conn, const char *sql, int64_t patience, Pairs *pairs, Error *err)
{
    PGresult *result = conn_query(conn, sql, patience, err);
    for (int row = 0; row < PQntuples(result); row++)
        pairs_set(pairs, PQgetvalue(result, row, 0), PQgetvalue(result, row, 1));
    PQclear(result);
    return result != NULL;
}

bool conn_backend_pid(PGconn *conn, int64_t patience, int32_t *pid, Error *err)
{
    double number = 0;
    const bool ok = conn_number(conn, "SELECT pg_catalog.pg_backend_pid()", patience, &number, err);
    *pid = (int32_t)number;
    return ok;
}

/* A backslash before each backslash and each of `special`, as SQL's E'' and libpq both read it. */
static void add_escaped(Text *text, const char *value, const char *special)
{
    for (; *value != '\0'; value++) {
        if (*value == '\\' || strchr(special, *value) != NULL)
            text_add_char(text, '\\');
        text_add_char(text, *value);
    }
}

char *conn_literal(const char *text)
{
    Text escaped = {0};
    add_escaped(&escaped, text, "");
    char *doubled = str_replaced(text_string(&escaped), "'", "''");
    return str_format("%s'%s'", strchr(text, '\\') != NULL ? "E" : "", doubled);
}

bool conn_is_secret(const char *keyword)
{
    return strstr(keyword, "password") != NULL || strstr(keyword, "secret") != NULL ||
           str_starts_with(keyword, "scram_");
}

char *conn_string_for_child(const Pairs *endpoint, Pairs *env)
{
    Text text = {0};
    for (size_t i = 0; i < endpoint->count; i++) {
        const Pair *keyword = &endpoint->items[i];
        if (str_equal(keyword->name, "password"))
            pairs_set(env, "PGPASSWORD", keyword->value);
        if (conn_is_secret(keyword->name))
            continue;
        text_addf(&text, "%s%s='", text.length > 0 ? " " : "", keyword->name);
        add_escaped(&text, keyword->value, "'");
        text_add_char(&text, '\'');
    }
    return text_take(&text);
}

void conn_add_shell_environment(const Pairs *endpoint, const char *bindir, const char *psql,
                                Pairs *env)
{
    PQconninfoOption *options = PQconndefaults();
    for (const PQconninfoOption *option = options; option && option->keyword; option++) {
        const char *value = pairs_get(endpoint, option->keyword);
        if (value != NULL && option->envvar != NULL)
            pairs_set(env, option->envvar, value);
    }
    PQconninfoFree(options);
    const char *usual = getenv("PATH");
    char *clients = path_folder(psql);
    char *search = str_format("%s%s%s:%s", bindir, bindir[0] != '\0' ? ":" : "", clients,
                              usual != NULL ? usual : "/usr/bin:/bin");
    pairs_set(env, "PATH", search);
}

void conn_forget_environment(void)
{
    static const char *const others[] = {"PGSERVICE", "PGDATESTYLE", "PGTZ", "PGGEQO",
                                         "PGREQUIRESSL"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        unsetenv(others[i]);
    PQconninfoOption *options = PQconndefaults();
    for (const PQconninfoOption *option = options; option && option->keyword; option++) {
        if (option->envvar != NULL)
            unsetenv(option->envvar);
    }
    PQconninfoFree(options);
}
