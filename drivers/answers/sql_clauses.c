/* Splits a statement at its keywords, and matches the keys of ORDER BY to the result's columns. */
#include "answers/sql_clauses.h"

#include "base/mem.h"
#include "base/number.h"
#include "base/text.h"

#define AFTER_SELECT_LIST "from into where group having window union intersect except for"

static SqlSpan after(const SqlToken *keyword, size_t length, const SqlToken *end)
{
    return (SqlSpan){end - keyword > (ptrdiff_t)length ? keyword + length : end, end};
}

static SqlSpan select_list(SqlSpan body)
{
    SqlSpan list = after(body.at, 1, body.end);
    if (list.at < list.end && sql_is(list.at, "all distinct"))
        list.at++;
    if (list.end - list.at > 1 && sql_is(list.at, "on"))
        list.at += 1 + list.at[1].width;
    list.end = sql_find(list, AFTER_SELECT_LIST);
    return list;
}

SqlClauses sql_clauses(SqlSpan statement)
{
    const SqlToken *end = statement.end;
    const SqlSpan none = {end, end};
    SqlClauses clauses = {statement.at, none, none, none, none, none};
    if (statement.at < end && sql_is(statement.at, "with")) {
        clauses.verb = sql_find(statement, "select insert update delete merge values table");
        clauses.with = (SqlSpan){statement.at + 1, clauses.verb};
    }
    const SqlSpan rest = {clauses.verb, end};
    if (sql_is(clauses.verb, "insert update delete merge")) {
        clauses.body = (SqlSpan){rest.at, sql_find(rest, "returning")};
        clauses.output = after(clauses.body.end, 1, end);
        return clauses;
    }
    const SqlToken *limit = sql_find(rest, "limit offset fetch");
    const SqlToken *order = sql_find((SqlSpan){rest.at, limit}, "order");
    clauses.body = (SqlSpan){rest.at, order};
    clauses.order = after(order, 2, limit);
    clauses.order.end = sql_find(clauses.order, "for");
    if (end - limit != 2 || !sql_text_is(limit[1].text, sql_is(limit, "offset") ? "0" : "all"))
        clauses.limit.at = limit;
    if (sql_is(clauses.verb, "select"))
        clauses.output = select_list(clauses.body);
    return clauses;
}

const SqlToken *sql_target(const SqlToken *verb)
{
    const SqlToken *at = verb + 1;
    while (sql_is(at, "into from only table if not exists"))
        at++;
    while (sql_is_name(at) && sql_is(at + 1, "."))
        at += 2;
    return at;
}

bool sql_is_star(SqlSpan item)
{
    return item.at < item.end && sql_is(item.end - 1, "*");
}

SqlSpan sql_output_item(SqlSpan output, size_t column, size_t count)
{
    size_t items = 0;
    size_t first_star = SIZE_MAX;
    size_t last_star = 0;
    for (SqlSpan list = output, item; sql_next(&list, ",", &item); items++) {
        if (sql_is_star(item)) {
            first_star = first_star < items ? first_star : items;
            last_star = items;
        }
    }
    if (column < first_star)
        return sql_item(output, ",", column);
    if (count - column < items - last_star)
        return sql_item(output, ",", items - (count - column));
    return (SqlSpan){output.end, output.end};
}

/* Whether the item is that expression, with or without a label. */
static bool item_is(SqlSpan item, SqlSpan expression)
{
    for (; expression.at < expression.end; expression.at++, item.at++) {
        if (item.at == item.end || !str_equal(item.at->text, expression.at->text))
            return false;
    }
    return item.at == item.end || sql_is(item.at, "as");
}

static size_t only_column_named(const List *columns, const char *name)
{
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < columns->count; i++) {
        if (!str_equal(columns->items[i], name))
            continue;
        if (found != SIZE_MAX)
            return SIZE_MAX;
        found = i;
    }
    return found;
}

/* For table.column: whether the output surely has that table's column, and not another's. */
static bool has_column_of(SqlSpan output, SqlSpan key)
{
    for (SqlSpan item; sql_next(&output, ",", &item);) {
        const ptrdiff_t length = item.end - item.at;
        if (length == 1 && (sql_is_star(item) || str_equal(item.at->text, key.at[2].text)))
            return true;
        if (length == 3 && sql_is_star(item) && str_equal(item.at->text, key.at->text))
            return true;
    }
    return false;
}

/* Beyond the last column when the result does not have the key. */
static size_t key_column(SqlSpan key, SqlSpan output, const List *columns)
{
    key.end = sql_find(key, "asc desc nulls using");
    const ptrdiff_t length = key.end - key.at;
    if (length == 1 && key.at->kind == SQL_NUMBER)
        return (size_t)number_int_or(key.at->text, 0) - 1;
    if (length == 1 && only_column_named(columns, key.at->text) != SIZE_MAX)
        return only_column_named(columns, key.at->text);
    for (size_t i = 0; length > 0 && i < columns->count; i++) {
        if (item_is(sql_output_item(output, i, columns->count), key))
            return i;
    }
    if (length == 3 && sql_is(key.at + 1, ".") && has_column_of(output, key))
        return only_column_named(columns, key.at[2].text);
    return SIZE_MAX;
}

RowOrder sql_row_order(SqlSpan statement, const List *columns)
{
    SqlClauses clauses = sql_clauses(statement);
    RowOrder order = {0};
    for (SqlSpan key; sql_next(&clauses.order, ",", &key);) {
        const size_t column = key_column(key, clauses.output, columns);
        if (column >= columns->count)
            break;
        *MEM_PUSH(order.keys, order.key_count) = column;
    }
    const SqlSpan limit = clauses.limit;
    order.cut_at_start = sql_find(limit, "offset") < limit.end;
    order.cut_at_end = sql_find(limit, "limit fetch") < limit.end;
    if (limit.end - limit.at == 2 && sql_is(limit.at, "limit"))
        order.most = number_int_or(limit.at[1].text, 0);
    return order;
}
