#include "measure/action_check.h"

#include <inttypes.h>
#include <math.h>

#include "answers/sql_clauses.h"
#include "answers/transcript_database.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "dataset/user_tables.h"
#include "measure/action_session.h"
#include "measure/answer_check.h"
#include "server/usage.h"

#define POLL_INTERVAL (5 * NS_PER_MS)
/* An action with none of these, which leaves all rows as they were, is there for comparison. */
#define CHANGING_WORDS "insert update delete merge copy truncate drop detach attach rename"

typedef struct {
    const char *name; /* as in pg_class */
    const char *label;
    int64_t rows;
    int64_t written; /* of those, since some transaction */
} TableCount;

typedef struct {
    TableCount *items;
    size_t count;
} TableCounts;

/* What one action did with no load. Both are empty if that is not known. */
typedef struct {
    TableCounts before;
    TableCounts after;
} Trial;

static bool count_table(PGconn *conn, const UserTable *table, int64_t first_xid, int64_t timeout,
                        TableCount *count, Error *err)
{
    *count = (TableCount){.name = table->bare_name, .label = table->label};
    bool ok = true;
    for (size_t first = 0; ok && first < table->leaves.count; first += LEAVES_PER_TRANSACTION) {
        Text sql = {0};
        text_addf(&sql,
                  "SELECT count(*), count(*) FILTER (WHERE age(xmin) <= age('%" PRIu32 "'::xid)) "
                  "FROM (",
                  (uint32_t)first_xid);
        for (size_t i = first; i < table->leaves.count && i < first + LEAVES_PER_TRANSACTION; i++)
            text_addf(&sql, "%sSELECT xmin AS made FROM %s", i > first ? " UNION ALL " : "",
                      table->leaves.items[i]);
        text_add(&sql, ") AS leaves (xmin)");
        Pairs sums = {0};
        ok = conn_pairs(conn, text_string(&sql), timeout, &sums, err);
        count->rows += ok ? number_int_or(sums.items[0].name, 0) : 0;
        count->written += ok ? number_int_or(sums.items[0].value, 0) : 0;
    }
    return ok;
}

/*
 * Of the tables in `names`, or with NULL of all. *next_xid is the first transaction whose rows
 * count as written, and is moved to the present. A session beside the load may still hold a lock.
 */
static bool count_tables(const Server *server, const List *names, int64_t *next_xid,
                         int64_t timeout, TableCounts *counts, Error *err)
{
    PGconn *conn = conn_open(server_endpoint(server), timeout, err);
    UserTables tables = {0};
    bool ok = conn != NULL &&
              conn_execute(conn,
                           "SET lock_timeout = '2s'; SET statement_timeout = 0; "
                           "SET row_security = off",
                           timeout, err) &&
              user_tables_find(conn, timeout, &tables, err);
    for (size_t i = 0; ok && i < tables.count; i++) {
        const UserTable *table = &tables.items[i];
        if (!table->is_view && (names == NULL || list_has(names, table->bare_name)))
            ok = count_table(conn, table, *next_xid, timeout,
                             MEM_PUSH(counts->items, counts->count), err);
    }
    ok = ok && transcript_next_xid(conn, timeout, next_xid, err);
    PQfinish(conn);
    counts->count = ok ? counts->count : 0;
    return ok;
}

static const TableCount *find_count(const TableCounts *counts, const char *label)
{
    for (size_t i = 0; i < counts->count; i++) {
        if (str_equal(counts->items[i].label, label))
            return &counts->items[i];
    }
    return NULL;
}

/* 1 if each row in the statement's tag is a new one of *table, -1 if it is one fewer, or 0. */
static int32_t sign_of(const Program *program, size_t statement, const char **table)
{
    const SqlSpan sql = sql_tokens_new(program_statement(program, statement)->source).all;
    const SqlToken *verb = sql_clauses(sql).verb;
    const SqlSpan second = sql_item(sql, ";", 1);
    if (second.at < second.end || !sql_is(verb, "insert copy delete"))
        return 0;
    *table = sql_target(verb)->text;
    if (sql_is(verb, "delete"))
        return -1;
    return sql_is(verb, "copy") ? sql_has(sql, "from") && !sql_has(sql, "to")
                                : !(sql_has(sql, "conflict") && sql_has(sql, "update"));
}

/* None where a script rolls back, since its tags then say nothing of what it commits. */
static List inserted_tables(const Program *program)
{
    List names = {0};
    for (size_t i = 0; i < program_statement_count(program); i++) {
        const char *table = NULL;
        if (sql_has(sql_tokens_new(program_statement(program, i)->source).all, "rollback abort"))
            return (List){0};
        if (sign_of(program, i, &table) > 0)
            list_add_once(&names, table);
    }
    return names;
}

/* `rows` has the count of each statement. */
static int64_t rows_added(const Program *program, const int64_t *rows, const char *name)
{
    int64_t added = 0;
    for (size_t i = 0; i < program_statement_count(program); i++) {
        const char *table = NULL;
        const int32_t sign = sign_of(program, i, &table);
        added += sign != 0 && str_equal(table, name) ? sign * rows[i] : 0;
    }
    return added;
}

/* What cannot be counted is not judged. */
static bool may_go_on(const Error *err)
{
    return err->kind != ERROR_INTERRUPTED && err->kind != ERROR_SYSTEM;
}

static bool is_checked(const Arm *arm)
{
    return arm->action != NULL && !arm->action->leaves_any_rows;
}

bool action_check_round(ArmRound *arm, Error *err)
{
    const Target *target = &arm->target;
    if (!is_checked(target->arm) || target->clients == NULL)
        return true;
    const List names = inserted_tables(target->program);
    TableCounts held = {0};
    if (names.count > 0 &&
        !count_tables(target->server, &names, &(int64_t){0}, target->timeout, &held, err))
        return may_go_on(err);
    const size_t statements = program_statement_count(target->program);
    int64_t *rows = mem_alloc(statements, sizeof *rows);
    int64_t undone = 0;
    for (size_t i = 0; i < statements; i++) {
        const RowCounts counts = client_set_row_counts(target->clients, i);
        rows[i] = counts.rows;
        undone += counts.undone;
    }
    for (const TableCount *table = held.items; table < held.items + held.count; table++)
        facts_set(
            &arm->round_evidence, KIND_ACTION_ROWS, number_int(arm->sample.round).text,
            table->label,
            number_int(table->rows - rows_added(target->program, rows, table->name) + undone).text);
    return true;
}

static bool run_action(const RunState *run, const ArmState *arm, int64_t timeout, Error *err)
{
    ActionSession session = {.action = arm->arm->action, .arm = arm, .scratch = run->scratch};
    bool ok = action_session_start(&session, err);
    while (ok && session.pid != 0) {
        clock_sleep(POLL_INTERVAL);
        ok = interrupt_check(err) && action_session_poll(&session, err) &&
             (clock_now() - session.started < timeout ||
              FAIL(err, ERROR_TIMEOUT, "the action did not end"));
    }
    ok = ok && (session.deadlocks + session.lock_timeouts == 0 ||
                FAIL(err, ERROR_SQL, "the action gave up"));
    action_session_close(&session);
    return ok;
}

/* Of WAL so far, which is NAN if the server refuses to tell, and of the database. */
typedef struct {
    double wal;
    double stored;
} Bytes;

static bool read_bytes(const Server *server, int64_t timeout, Bytes *bytes, Error *err)
{
    PGconn *conn = conn_open(server_endpoint(server), timeout, err);
    const bool ok = conn != NULL && server_wal_position(conn, timeout, &bytes->wal, err) &&
                    conn_number(conn, "SELECT pg_database_size(current_database())", timeout,
                                &bytes->stored, err);
    PQfinish(conn);
    return ok;
}

/* Without the load, all of the WAL and of the change in size is the action's. */
static bool weigh_action(const RunState *run, const ArmState *arm, int64_t timeout, Facts *evidence,
                         Error *err)
{
    Bytes before;
    Bytes after;
    if (!read_bytes(arm->server, timeout, &before, err) || !run_action(run, arm, timeout, err) ||
        !read_bytes(arm->server, timeout, &after, err))
        return false;
    if (!isnan(after.wal))
        facts_set(evidence, KIND_ACTION, "", FACT_WAL_BYTES,
                  number_int((int64_t)(after.wal - before.wal)).text);
    facts_set(evidence, KIND_ACTION, "", FACT_FREED_BYTES,
              number_int((int64_t)(before.stored - after.stored)).text);
    return true;
}

static bool try_alone(RunState *run, ArmState *arm, Trial *trial, Facts *evidence, Error *err)
{
    const int64_t timeout = clock_from_seconds(run->plan->config->timeout);
    int64_t xid = 0;
    if (!arm_states_assign_servers(run, &arm, 1, err))
        return false;
    const bool ok = arm_state_start_server(arm, timeout, NULL, err) &&
                    count_tables(arm->server, NULL, &xid, timeout, &trial->before, err) &&
                    weigh_action(run, arm, timeout, evidence, err) &&
                    count_tables(arm->server, NULL, &xid, timeout, &trial->after, err);
    server_halt(arm->server);
    return ok || may_go_on(err);
}

/*
 * Adds the first count of each table that the action moves whole, and that the load inserts into.
 * The load is tried without the action, as a trigger or a function may remove rows unseen.
 */
static bool note_moved_tables(RunState *run, ArmState *arm, const Trial *trial, Facts *evidence,
                              Error *err)
{
    const List inserted = inserted_tables(arm->program);
    List moved = {0};
    for (size_t i = 0; i < trial->after.count; i++) {
        const TableCount *after = &trial->after.items[i];
        const TableCount *before = find_count(&trial->before, after->label);
        if (before != NULL && before->rows == after->rows && after->written > 0 &&
            list_has(&inserted, after->name))
            list_add(&moved, after->name);
    }
    if (moved.count == 0)
        return true;
    AnswerRequest request = answer_check_request(run->plan->config, arm);
    bool ok = arm_state_start_server(arm, request.timeout, NULL, err);
    request.endpoint = server_client_endpoint(arm->server);
    const Answers *answers = ok ? answers_collect(&request, err) : NULL;
    TableCounts held = {0};
    ok = answers != NULL &&
         count_tables(arm->server, &moved, &(int64_t){0}, request.timeout, &held, err);
    server_halt(arm->server);
    int64_t *rows = mem_alloc(program_statement_count(arm->program), sizeof *rows);
    for (size_t i = 0; ok && i < program_statement_count(arm->program); i++)
        rows[i] = answers_rows(answers, i);
    for (const TableCount *table = held.items; table < held.items + held.count; table++) {
        const TableCount *before = find_count(&trial->before, table->label);
        if (before != NULL &&
            table->rows - rows_added(arm->program, rows, table->name) >= before->rows)
            facts_set(evidence, KIND_ACTION_ROWS, "", table->label, number_int(before->rows).text);
    }
    return ok || may_go_on(err);
}

static bool changes_rows(const Action *action, const Trial *trial)
{
    bool changes = sql_has(sql_tokens_new(action->text).all, CHANGING_WORDS);
    for (size_t i = 0; i < trial->after.count; i++) {
        const TableCount *after = &trial->after.items[i];
        const TableCount *before = find_count(&trial->before, after->label);
        changes =
            changes || (before != NULL && (before->rows != after->rows || after->written > 0));
    }
    return changes;
}

static bool compares_actions(const ArmState *states, const ArmPair *pair)
{
    const Action *action = states[pair->arm].arm->action;
    const Action *baseline = states[pair->baseline].arm->action;
    return action != NULL && baseline != NULL && action != baseline;
}

/* The arms whose actions are compared with this one's, directly or by their baseline, and it. */
static bool *find_rivals(const Comparison *comparison, const ArmState *states, size_t arm)
{
    bool *rivals = mem_alloc(comparison->arm_count, sizeof *rivals);
    size_t baseline = arm;
    for (const ArmPair *pair = comparison->pairs; pair < comparison->pairs + comparison->pair_count;
         pair++)
        baseline = pair->arm == arm && compares_actions(states, pair) ? pair->baseline : baseline;
    for (const ArmPair *pair = comparison->pairs; pair < comparison->pairs + comparison->pair_count;
         pair++) {
        if (pair->baseline == baseline && compares_actions(states, pair))
            rivals[pair->arm] = rivals[baseline] = true;
    }
    return rivals;
}

/*
 * Where the actions move a table's rows and one keeps them all, that one is right. Otherwise most
 * of them are, and where no count has a majority none is trusted.
 */
static void compare_table(const Trial *trials, const bool *rivals, size_t count, const Trial *own,
                          const TableCount *left, Facts *evidence)
{
    const TableCount *start = find_count(&own->before, left->label);
    size_t agreeing = 0;
    size_t voters = 0;
    bool moved = false;
    bool kept = false;
    int64_t expected = left->rows;
    for (size_t i = 0; start != NULL && i < count; i++) {
        const TableCount *before = find_count(&trials[i].before, left->label);
        const TableCount *after = find_count(&trials[i].after, left->label);
        if (!rivals[i] || before == NULL || after == NULL || before->rows != start->rows)
            continue;
        voters++;
        agreeing += after->rows == left->rows;
        moved = moved || after->written > 0;
        kept = kept || after->rows == start->rows;
        expected = expected == left->rows ? after->rows : expected;
    }
    if (moved && kept)
        expected = start->rows;
    else if (2 * agreeing > voters)
        expected = left->rows;
    if (expected != left->rows)
        facts_set(evidence, KIND_ACTION_LEFT, "", left->label,
                  number_int(left->rows - expected).text);
}

bool action_check_comparison(RunState *run, const Comparison *comparison, ArmState *states,
                             Error *err)
{
    const size_t count = comparison->arm_count;
    Trial *trials = mem_alloc(count, sizeof *trials);
    Facts *evidence = mem_alloc(count, sizeof *evidence);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ArmState *arm = &states[i];
        if (!arm_state_is_running(arm) || arm->arm->action == NULL)
            continue;
        ok = try_alone(run, arm, &trials[i], &evidence[i], err) &&
             (!is_checked(arm->arm) || note_moved_tables(run, arm, &trials[i], &evidence[i], err));
        if (!is_checked(arm->arm) || !changes_rows(arm->arm->action, &trials[i]))
            trials[i] = (Trial){0};
    }
    for (size_t i = 0; ok && i < count; i++) {
        for (size_t t = 0; t < trials[i].after.count; t++)
            compare_table(trials, find_rivals(comparison, states, i), count, &trials[i],
                          &trials[i].after.items[t], &evidence[i]);
        ok = evidence[i].count == 0 || arm_state_save_evidence(&states[i], run, &evidence[i], err);
    }
    return ok;
}
