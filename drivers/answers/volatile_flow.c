/* Reads SELECT, INSERT, UPDATE and DELETE column by column, and any other SQL as a whole. */
#include "answers/volatile_flow.h"

#include "base/number.h"
#include "base/text.h"

#define MOST_NESTING 32

typedef struct {
    VolatileNames *names;
    const Transcript *transcript;
    SqlSpan statement;
    VolatileNames labels; /* the volatile columns of the statement's subqueries */
    bool by_chance;
    int32_t depth;
} Flow;

static Variation follow(Flow *flow, SqlSpan query);

static Variation of_span(const Flow *flow, SqlSpan span)
{
    Variation found = VARIES_NEVER;
    for (const SqlToken *at = span.at; at < span.end; at++) {
        found = variation_max(found, volatile_names_token(flow->names, flow->statement, at));
        if (sql_is_name(at))
            found = variation_max(found, volatile_names_get(&flow->labels, at->text, NULL));
    }
    return found;
}

/* Of any column that a star may stand for. */
static Variation of_star(const Flow *flow)
{
    Variation found = volatile_names_column(flow->names, flow->statement, NULL);
    for (size_t i = 0; i < flow->labels.count; i++)
        found = variation_max(found, flow->labels.items[i].variation);
    return found;
}

/* A key of GROUP BY or ORDER BY may give the number or the label of an output column. */
static Variation of_keys(const Flow *flow, SqlSpan keys, SqlSpan output)
{
    Variation found = of_span(flow, keys);
    for (SqlSpan key; sql_next(&keys, ",", &key);) {
        int64_t number = 1;
        for (SqlSpan list = output, item; sql_next(&list, ",", &item); number++) {
            if (number_int_or(key.at->text, 0) == number ||
                (sql_is_name(key.at) && str_equal(key.at->text, item.end[-1].text)))
                found = variation_max(found, of_span(flow, item));
        }
    }
    return found;
}

/* Of a query whose rows feed another, so that its LIMIT may choose among them. */
static Variation follow_inner(Flow *flow, SqlSpan query)
{
    const SqlSpan limit = sql_clauses(query).limit;
    const Variation rows = follow(flow, query);
    return limit.at < limit.end ? VARIES_FREELY : rows;
}

/* Notes its volatile columns as labels, or with a view's name as that view's columns. */
static Variation follow_subquery(Flow *flow, SqlSpan query, bool renamed, const char *view)
{
    Variation rows = follow_inner(flow, query);
    SqlSpan output = sql_clauses(query).output;
    for (SqlSpan item; sql_next(&output, ",", &item);) {
        const Variation variation =
            sql_is_star(item) && renamed ? of_star(flow) : of_span(flow, item);
        const char *label = item.end[-1].text;
        const bool labelled = sql_is_name(item.end - 1) && !sql_is(item.end - 2, "::");
        if (renamed || !labelled)
            rows = variation_max(rows, variation);
        else if (view != NULL)
            volatile_names_add(flow->names, view, label, variation);
        else
            volatile_names_add(&flow->labels, label, NULL, variation);
    }
    return rows;
}

/* Whether a list of column names comes before a WITH query, or after a subquery's alias. */
static bool is_renamed(const SqlToken *bracket, SqlSpan span)
{
    const SqlToken *at = bracket - 1;
    while (at > span.at && sql_is(at, "as not materialized"))
        at--;
    if (sql_is(at, ")"))
        return true;
    at = bracket + bracket->width;
    at += sql_is(at, "as");
    return at < span.end && sql_is_name(at) && sql_is(at + 1, "(") &&
           !sql_is(at, "on using where join from select");
}

/* Of the rows that WITH, or FROM and the clauses after it, give. */
static Variation follow_sources(Flow *flow, SqlSpan span)
{
    Variation rows = VARIES_NEVER;
    for (const SqlToken *at = span.at; at < span.end; at += at->width) {
        const SqlSpan inside = sql_inside(at);
        if (sql_is(at - 1, "from join lateral as materialized") && sql_is(at, "(") &&
            sql_is(inside.at, "select with insert update delete"))
            rows = variation_max(rows, follow_subquery(flow, inside, is_renamed(at, span), NULL));
        else
            rows = variation_max(rows, of_span(flow, (SqlSpan){at, at + at->width}));
    }
    return rows;
}

static Variation follow_select(Flow *flow, const SqlClauses *clauses)
{
    const SqlSpan output = clauses->output;
    const SqlSpan rest = {output.end, clauses->body.end};
    Variation rows = follow_sources(flow, rest);
    rows = variation_max(rows, of_span(flow, (SqlSpan){clauses->verb, output.at}));
    if (sql_is(clauses->verb + 1, "distinct") || sql_has(output, "generate_series unnest") ||
        sql_find(rest, "union intersect except into") < rest.end)
        rows = variation_max(rows, of_span(flow, output));
    const SqlToken *group = sql_find(rest, "group");
    if (rest.end - group > 2)
        rows = variation_max(rows, of_keys(flow, (SqlSpan){group + 2, rest.end}, output));
    if (clauses->limit.at < clauses->limit.end)
        rows = variation_max(rows, of_keys(flow, clauses->order, output));
    for (const SqlToken *at = clauses->limit.at; at < clauses->limit.end; at += at->width) {
        if (!sql_is(at, "limit offset fetch"))
            rows = variation_max(rows, of_span(flow, (SqlSpan){at, at + at->width}));
    }
    return rows;
}

/* With NULL for a column, the table's rows are volatile. Time alone is not taken to do that. */
static void write_to(Flow *flow, const char *table, const char *column, Variation variation)
{
    if (column != NULL || variation == VARIES_FREELY)
        volatile_names_add(flow->names, table, column, variation);
}

static void follow_assignments(Flow *flow, const char *table, SqlSpan list, Variation rows)
{
    for (SqlSpan item; sql_next(&list, ",", &item);) {
        const SqlToken *equals = sql_find(item, "=");
        const Variation value = of_span(flow, (SqlSpan){equals, item.end});
        for (const SqlToken *at = item.at; at < equals; at++) {
            if (sql_is_name(at))
                write_to(flow, table, at->text, rows == VARIES_FREELY ? rows : value);
        }
    }
}

/* NULL when it is not known. */
static const char *inserted_column(const Flow *flow, const char *table, SqlSpan named, size_t index)
{
    if (named.at < named.end)
        return sql_item(named, ",", index).at->text;
    for (size_t i = 0; i < flow->transcript->table_count; i++) {
        const TableRows *known = &flow->transcript->tables[i];
        if (volatile_names_is_table(flow->names, table, known->name) &&
            index < known->rows.columns.count)
            return known->rows.columns.items[index];
    }
    return NULL;
}

/* Gives the most that any of the values varies. */
static Variation insert_values(Flow *flow, const char *table, SqlSpan named, SqlSpan values)
{
    Variation most = VARIES_NEVER;
    bool after_star = false;
    size_t index = 0;
    for (SqlSpan item; sql_next(&values, ",", &item); index++) {
        const Variation value = sql_is_star(item) ? of_star(flow) : of_span(flow, item);
        after_star |= sql_is_star(item);
        write_to(flow, table, after_star ? NULL : inserted_column(flow, table, named, index),
                 value);
        most = variation_max(most, value);
    }
    return most;
}

static Variation follow_insert(Flow *flow, SqlSpan body, Variation rows)
{
    const SqlToken *target = sql_target(body.at);
    const SqlToken *conflict = sql_find(body, "conflict");
    SqlSpan source = {sql_find(body, "select values with table"),
                      conflict < body.end ? conflict - 1 : body.end};
    const SqlToken *bracket = sql_find((SqlSpan){target, source.at}, "(");
    const SqlSpan named = bracket < source.at ? sql_inside(bracket) : (SqlSpan){bracket, bracket};
    Variation values = VARIES_NEVER;
    if (source.at >= source.end) {
        rows = variation_max(rows, of_span(flow, (SqlSpan){bracket, body.end}));
    } else if (sql_is(source.at, "values")) {
        for (const SqlToken *at = source.at; at < source.end; at += at->width)
            values =
                variation_max(values, insert_values(flow, target->text, named, sql_inside(at)));
    } else {
        rows = variation_max(rows, follow_inner(flow, source));
        values = insert_values(flow, target->text, named, sql_clauses(source).output);
    }
    if (conflict < body.end) {
        const SqlToken *set = sql_find((SqlSpan){conflict, body.end}, "set");
        const SqlToken *where = sql_find((SqlSpan){set, body.end}, "where");
        /* Without a list of columns, any of them may be what conflicts. */
        rows = variation_max(
            rows, sql_is(conflict + 1, "(") ? of_span(flow, (SqlSpan){conflict, set}) : values);
        rows = variation_max(rows, of_span(flow, (SqlSpan){where, body.end}));
        follow_assignments(flow, target->text, (SqlSpan){set + (set < where), where}, rows);
    }
    write_to(flow, target->text, NULL, rows);
    return rows;
}

static Variation follow_update(Flow *flow, SqlSpan body, Variation rows)
{
    const SqlToken *target = sql_target(body.at);
    const SqlToken *set = sql_find(body, "set");
    const SqlToken *rest = sql_find((SqlSpan){set, body.end}, "from where");
    rows = variation_max(rows, volatile_names_get(flow->names, target->text, NULL));
    rows = variation_max(rows, follow_sources(flow, (SqlSpan){rest, body.end}));
    follow_assignments(flow, target->text, (SqlSpan){set + (set < rest), rest}, rows);
    return rows;
}

/* Makes volatile every table that the SQL writes, and any query that it gives a name. */
static void write_all(Flow *flow, SqlSpan span)
{
    for (const SqlToken *at = span.at; at < span.end; at++) {
        if (sql_is(at, "insert update delete merge truncate copy table prepare declare") &&
            sql_is_name(sql_target(at)) && !sql_is(sql_target(at), "set values where"))
            write_to(flow, sql_target(at)->text, NULL, VARIES_FREELY);
    }
}

/* Gives how much the set of its rows varies. */
static Variation follow(Flow *flow, SqlSpan query)
{
    if (flow->depth == MOST_NESTING)
        return VARIES_FREELY;
    flow->depth++;
    const SqlClauses clauses = sql_clauses(query);
    Variation rows = follow_sources(flow, clauses.with);
    if (flow->by_chance)
        rows = VARIES_FREELY;
    if (sql_is(clauses.verb, "select")) {
        rows = variation_max(rows, follow_select(flow, &clauses));
    } else if (sql_is(clauses.verb, "insert")) {
        rows = follow_insert(flow, clauses.body, rows);
    } else if (sql_is(clauses.verb, "update")) {
        rows = follow_update(flow, clauses.body, rows);
    } else {
        const SqlToken *end = sql_is(clauses.verb, "delete") ? clauses.body.end : query.end;
        rows = variation_max(rows, of_span(flow, (SqlSpan){clauses.verb, end}));
        if (rows == VARIES_FREELY)
            write_all(flow, (SqlSpan){clauses.verb, query.end});
    }
    flow->depth--;
    return rows;
}

/* A routine that is given volatile arguments may write them anywhere. */
static void follow_calls(Flow *flow, SqlSpan span, Variation rows)
{
    for (size_t i = 0; i < flow->transcript->definition_count; i++) {
        const Definition *routine = &flow->transcript->definitions[i];
        for (const SqlToken *at = span.at; routine->kind == DEFINITION_ROUTINE && at < span.end;
             at++) {
            if (sql_is_name(at) && sql_is(at + 1, "(") && str_equal(at->text, routine->name))
                write_to(flow, routine->name, NULL,
                         variation_max(rows, of_span(flow, sql_inside(at + 1))));
        }
    }
}

/* What EXPLAIN ANALYZE runs still writes. */
static SqlSpan without_explain(SqlSpan statement)
{
    if (sql_is(statement.at, "explain"))
        statement.at = sql_find(statement, "select insert update delete merge with execute create");
    return statement;
}

void volatile_flow_statement(VolatileNames *names, const Transcript *transcript, SqlSpan statement,
                             bool by_chance)
{
    Flow flow = {names, transcript, statement, .by_chance = by_chance};
    statement = without_explain(statement);
    if (statement.at < statement.end)
        follow_calls(&flow, statement, follow(&flow, statement));
}

static void follow_trigger(Flow *flow, const char *table, SqlSpan text, Variation variation)
{
    for (const SqlToken *at = text.at; text.end - at > 3; at++) {
        if (!sql_is(at, "new") || !sql_is(at + 1, ".") || !sql_is(at + 3, ": =") ||
            !sql_is(at - 1, "; begin then else loop"))
            continue;
        /* Under a condition, or from a variable, any of the body may decide the value. */
        const SqlSpan value = {at + 3, sql_find((SqlSpan){at, text.end}, ";")};
        write_to(flow, table, at[2].text,
                 sql_has(text, "if case declare") ? variation : of_span(flow, value));
    }
}

void volatile_flow_definition(VolatileNames *names, const Transcript *transcript,
                              const Definition *definition, SqlSpan text)
{
    Flow flow = {names, transcript, text, .by_chance = false};
    if (definition->kind == DEFINITION_VIEW) {
        const SqlSpan query = sql_item(text, ";", 0);
        volatile_names_add(names, definition->name, NULL,
                           follow_subquery(&flow, query, false, definition->name));
        return;
    }
    Variation variation = of_span(&flow, text);
    if (definition->kind == DEFINITION_ROUTINE) {
        volatile_names_add(names, definition->name, NULL, variation);
        variation = volatile_names_get(names, definition->name, NULL);
    } else {
        /* Triggers and generated columns name their table's columns without naming the table. */
        for (const SqlToken *at = text.at; at < text.end; at++)
            variation =
                variation_max(variation, volatile_names_get(names, definition->name, at->text));
    }
    if (definition->kind == DEFINITION_DEFAULT)
        write_to(&flow, definition->name, definition->column, variation);
    if (definition->kind == DEFINITION_TRIGGER) {
        follow_trigger(&flow, definition->name, text, variation);
        variation = variation_max(variation, volatile_names_get(names, definition->name, NULL));
    }
    if (variation == VARIES_FREELY)
        write_all(&flow, text);
    follow_calls(&flow, text, variation);
}

bool volatile_flow_result(VolatileNames *names, const Transcript *transcript, SqlSpan statement,
                          const List *columns, bool *flags)
{
    if (statement.at == statement.end || sql_is(statement.at, "explain"))
        return true;
    Flow flow = {names, transcript, statement, .by_chance = false};
    const Variation rows = follow(&flow, statement);
    const SqlSpan output = sql_clauses(statement).output;
    for (size_t i = 0; i < columns->count; i++) {
        const SqlSpan item = sql_output_item(output, i, columns->count);
        const char *name = columns->items[i];
        if (item.at < item.end)
            flags[i] |= of_span(&flow, item) != VARIES_NEVER;
        else
            flags[i] |= volatile_names_column(names, statement, name) != VARIES_NEVER ||
                        volatile_names_get(&flow.labels, name, NULL) != VARIES_NEVER;
    }
    return rows == VARIES_FREELY;
}

bool volatile_flow_may_fail(const VolatileNames *names, SqlSpan statement)
{
    for (const SqlToken *at = statement.at; at < statement.end; at++) {
        if (!sql_is(at, "limit offset fetch") &&
            volatile_names_token(names, statement, at) == VARIES_FREELY)
            return true;
    }
    return false;
}
