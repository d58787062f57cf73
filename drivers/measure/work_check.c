#include "measure/work_check.h"

#include <math.h>

#include "answers/sql_clauses.h"
#include "dataset/user_tables.h"

#define AGGREGATES "sum min max avg array_agg string_agg json_agg jsonb_agg bool_and bool_or"
#define CONTROL_WORDS "begin start commit end rollback abort savepoint release set reset"
/* A statement that found rows this often was meant to find them. */
#define USUAL_SHARE 0.9
/* It has stopped once this share of its timed runs came after its last row. */
#define STOPPED_SHARE 0.1
#define DWINDLED_SHARE 0.25

/* In the order of what is reported first. */
typedef enum {
    WORK_UNKNOWN, /* it did not run, or is not meant to touch rows */
    WORK_DONE,
    WORK_NEVER,
    WORK_DWINDLED, /* which is a fault only if nothing else works */
    WORK_STOPPED,
} Work;

/* What the statement gives for no rows, beside an empty result. */
static Found empty_aggregate(SqlSpan sql)
{
    const SqlClauses clauses = sql_clauses(sql);
    const SqlToken *first = clauses.output.at;
    if (!sql_is(clauses.verb, "select") || first == clauses.output.end || !sql_is(first + 1, "(") ||
        sql_find(clauses.body, "group over") < clauses.body.end)
        return FOUND_NOTHING;
    const SqlToken *after = first + 1 + first[1].width;
    if (after < clauses.output.end && !sql_is(after, ", as ::") &&
        (!sql_is_name(after) || sql_is(after, "filter")))
        return FOUND_NOTHING;
    /* Such a query may change rows and count others. */
    if (sql_has(clauses.with, "insert update delete merge") &&
        sql_find(clauses.with, ",") < clauses.with.end)
        return FOUND_NOTHING;
    return sql_is(first, "count")      ? FOUND_ZERO
           : sql_is(first, AGGREGATES) ? FOUND_NULL
                                       : FOUND_NOTHING;
}

typedef struct {
    double runs;
    double found;
} Finds;

static Finds finds_of(const int64_t counts[FOUND_KINDS], Found empty)
{
    Finds finds = {0};
    for (Found found = 0; found < FOUND_KINDS; found++) {
        finds.runs += (double)counts[found];
        finds.found += found == FOUND_NOTHING || found == empty ? 0 : (double)counts[found];
    }
    return finds;
}

/* As BEGIN, SELECT 1 and SELECT now() do. Another function may do any work. */
static bool touches_no_table(SqlSpan sql)
{
    if (sql_is(sql.at, CONTROL_WORDS))
        return sql_item(sql, ";", 1).at == sql_item(sql, ";", 1).end;
    for (const SqlToken *at = sql.at; at < sql.end; at++) {
        if (sql_is(at, "from") || (sql_is_name(at) && sql_is(at + 1, "(") &&
                                   !sql_is(at, "select now clock_timestamp random set_config")))
            return false;
    }
    return sql_is(sql.at, "select");
}

/* LIMIT 0 and WHERE false are written to measure planning or start-up. */
static bool asks_for_nothing(SqlSpan sql)
{
    for (const SqlToken *at = sql.at; at < sql.end; at += at->width) {
        if ((sql_is(at, "limit") && str_equal(at[1].text, "0")) ||
            (sql_is(at, "where") && sql_is(at + 1, "false")))
            return true;
    }
    return false;
}

static Work work_of(SqlSpan sql, const RowCounts *counts, bool was_timed)
{
    if (!was_timed || touches_no_table(sql))
        return WORK_UNKNOWN;
    const Found empty = empty_aggregate(sql);
    const Finds all = finds_of(counts->all, empty);
    const Finds timed = finds_of(counts->timed, empty);
    const Finds early = finds_of(counts->early, empty);
    const double since = (double)(counts->latest[FOUND_NOTHING] +
                                  (empty != FOUND_NOTHING ? counts->latest[empty] : 0));
    if (timed.runs == 0 || asks_for_nothing(sql)) /* DDL has no count of rows */
        return WORK_DONE;
    if (all.found == 0)
        return WORK_NEVER;
    const bool ended = since >= ROW_COUNTS_EARLY_RUNS && since >= STOPPED_SHARE * timed.runs &&
                       all.found >= USUAL_SHARE * (all.runs - since);
    if (ended)
        return all.found >= ROW_COUNTS_EARLY_RUNS ? WORK_STOPPED : WORK_DWINDLED;
    return early.runs >= ROW_COUNTS_EARLY_RUNS && timed.runs >= ROW_COUNTS_EARLY_RUNS &&
                   early.found >= USUAL_SHARE * early.runs &&
                   timed.found < DWINDLED_SHARE * timed.runs
               ? WORK_DWINDLED
               : WORK_DONE;
}

/*
 * Whether a table that it names has no pages, or all have none if it names no table. Locks are not
 * waited for, since a session beside the load may still hold one.
 */
static bool reads_an_empty_table(const Target *target, SqlSpan sql, bool *empty, Error *err)
{
    Text names = {0};
    for (const SqlToken *at = sql.at; at < sql.end; at++) {
        if (sql_is_name(at) && sql_is(at - 1, "from join update into using only , ."))
            text_addf(&names, ", %s", conn_literal(at->text));
    }
    char *query = str_format(
        "WITH RECURSIVE tree(top, named, member) AS (SELECT pg_class.oid, relname IN (''%s), "
        "  pg_class.oid FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace "
        "  WHERE relkind IN ('r', 'p', 'm') AND (NOT relispartition OR relname IN (''%s)) "
        "  AND " SQL_IS_USER_RELATION
        "  UNION ALL SELECT top, named, inhrelid FROM tree JOIN pg_inherits ON inhparent = member) "
        "SELECT coalesce(bool_or(bytes = 0) FILTER (WHERE named), bool_and(bytes = 0), true)::int "
        "FROM (SELECT named, sum(pg_relation_size(member)) AS bytes FROM tree GROUP BY top, named) "
        "AS sizes",
        text_string(&names), text_string(&names));
    double answer = 1;
    const bool ok =
        conn_number(target->observer, str_format("SET LOCAL lock_timeout = '1s'; %s", query),
                    target->timeout, &answer, err);
    *empty = !ok || answer != 0;
    return ok || err->kind == ERROR_SQL;
}

bool work_check_round(ArmRound *arm, Error *err)
{
    const Target *target = &arm->target;
    const Workload *workload = target->arm->workload;
    if (target->clients == NULL || workload_is_probe(workload) ||
        config_metric(arm->setup.config) == METRIC_PLANNING ||
        workload_rows_are_optional(workload) ||
        (workload->shipped && target->arm->spec->setups.count == 0))
        return true;
    Work worst = WORK_UNKNOWN;
    const char *source = NULL;
    bool works = false;
    double timed = 0;
    double found_nothing = 0;
    for (size_t i = 0; i < program_statement_count(target->program); i++) {
        const char *text = program_statement(target->program, i)->source;
        const RowCounts counts = client_set_row_counts(target->clients, i);
        Work work =
            work_of(sql_tokens_new(text).all, &counts, arm->latencies.statements[i].count > 0);
        /* An action may be meant to take the rows away. */
        work = work > WORK_NEVER && target->arm->action != NULL ? WORK_DONE : work;
        timed += (double)arm->latencies.statements[i].count;
        found_nothing += work == WORK_NEVER ? (double)arm->latencies.statements[i].count : 0;
        works = works || work == WORK_DONE;
        source = work > worst ? text : source;
        worst = work > worst ? work : worst;
    }
    if (workload->log != NULL)
        facts_set_real(&arm->evidence, KIND_LOG, "", FACT_FOUND_NOTHING,
                       found_nothing / fmax(timed, 1));
    if (worst <= WORK_DONE || (works && worst != WORK_STOPPED))
        return true;
    bool empty = false;
    if (worst == WORK_NEVER &&
        !reads_an_empty_table(target, sql_tokens_new(source).all, &empty, err))
        return false;
    if (empty)
        return true;
    const Label round = number_int(arm->sample.round);
    facts_set(&arm->round_evidence, KIND_NO_WORK, round.text, FACT_STATEMENT, str_trimmed(source));
    facts_set(&arm->round_evidence, KIND_NO_WORK, round.text, FACT_REASON,
              worst == WORK_NEVER ? "never" : "stopped");
    return true;
}
