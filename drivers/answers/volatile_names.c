/*
 * Knows PostgreSQL's own sources of variation by name. pg_proc.provolatile would not do: it calls
 * txid_current() and version() stable, and nextval() and most users' functions volatile.
 */
#include "answers/volatile_names.h"

#include <string.h>

#include "base/mem.h"
#include "base/text.h"

#define TIME_KEYWORDS "current_timestamp current_time current_date localtimestamp localtime"
#define TIME_FUNCTIONS "now clock_timestamp statement_timestamp transaction_timestamp timeofday"
#define SERVER_WORDS                                                                               \
    "ctid xmin xmax cmin cmax oid current_user session_user current_role current_catalog "         \
    "system_user information_schema"
#define FREE_FUNCTIONS                                                                             \
    "random random_normal array_shuffle array_sample gen_random_uuid gen_random_bytes gen_salt "   \
    "uuidv4 uuidv7 uuid_generate_v1 uuid_generate_v1mc uuid_generate_v4 normal_rand version "      \
    "unicode_version icu_unicode_version current_database current_query inet_client_addr "         \
    "inet_client_port inet_server_addr inet_server_port lo_creat lo_create lo_from_bytea "         \
    "lo_import"
/* Their values follow the order in which a plan meets rows, or ties among them. */
#define PLAN_FUNCTIONS "row_number ntile lag lead first_value last_value nth_value any_value"
#define DESIGN_WORDS "tableoid current_setting pg_settings show"
#define STABLE_PG_NAMES                                                                            \
    "pg_catalog pg_temp pg_settings pg_typeof pg_notify pg_sleep pg_sleep_for pg_sleep_until "     \
    "pg_size_pretty pg_size_bytes"

static bool is_unordered_aggregate(const SqlToken *call)
{
    const SqlSpan arguments = sql_inside(call + 1);
    return (str_ends_with(call->text, "_agg") ||
            sql_text_is(call->text, "xmlagg json_arrayagg json_objectagg") ||
            (sql_is(call, "array") && sql_is(arguments.at, "select"))) &&
           sql_find(arguments, "order") == arguments.end;
}

static bool chooses_rows(const SqlToken *token)
{
    return sql_is(token, "tablesample") || (sql_is(token, "limit") && !sql_is(token + 1, "all")) ||
           (sql_is(token, "offset") && !str_equal(token[1].text, "0")) ||
           (sql_is(token, "fetch") && sql_is(token + 1, "first next")) ||
           (sql_is(token, "distinct") && sql_is(token + 1, "on"));
}

static Variation built_in(const SqlToken *token)
{
    const char *name = token->text;
    const bool called = sql_is(token + 1, "(");
    if (sql_is(token, TIME_KEYWORDS) || (called && sql_text_is(name, TIME_FUNCTIONS)))
        return VARIES_WITH_TIME;
    if (str_equal(name, "tableoid"))
        return sql_is(token + 1, "::") && sql_is(token + 2, "regclass") ? VARIES_NEVER
                                                                        : VARIES_FREELY;
    if (str_starts_with(name, "pg_"))
        return sql_text_is(name, STABLE_PG_NAMES) || strstr(name, "_advisory_") != NULL
                   ? VARIES_NEVER
                   : VARIES_FREELY;
    const bool varies =
        sql_text_is(name, SERVER_WORDS) || chooses_rows(token) ||
        (called && (str_starts_with(name, "txid_") || is_unordered_aggregate(token) ||
                    sql_text_is(name, FREE_FUNCTIONS " " PLAN_FUNCTIONS)));
    return varies ? VARIES_FREELY : VARIES_NEVER;
}

static bool same_column(const char *a, const char *b)
{
    return a == NULL || b == NULL ? a == b : str_equal(a, b);
}

void volatile_names_add(VolatileNames *names, const char *name, const char *column,
                        Variation variation)
{
    if (variation == VARIES_NEVER)
        return;
    VolatileName *item = NULL;
    for (size_t i = 0; item == NULL && i < names->count; i++) {
        if (str_equal(names->items[i].name, name) && same_column(names->items[i].column, column))
            item = &names->items[i];
    }
    if (item == NULL) {
        item = MEM_PUSH(names->items, names->count);
        item->name = str_copy(name);
        str_assign(&item->column, column);
    }
    names->changes += variation > item->variation;
    item->variation = variation_max(item->variation, variation);
}

bool volatile_names_is_table(const VolatileNames *names, const char *name, const char *table)
{
    if (str_equal(name, table))
        return true;
    if (!str_starts_with(name, table) || list_has(&names->tables, name) ||
        !list_has(&names->tables, table))
        return false;
    const char *ending = name + strlen(table);
    return strpbrk(ending, "0123456789") != NULL || str_equal(ending, "_default");
}

Variation volatile_names_get(const VolatileNames *names, const char *table, const char *column)
{
    Variation found = VARIES_NEVER;
    for (size_t i = 0; i < names->count; i++) {
        const VolatileName *item = &names->items[i];
        if (same_column(item->column, column) &&
            (volatile_names_is_table(names, table, item->name) ||
             volatile_names_is_table(names, item->name, table)))
            found = variation_max(found, item->variation);
    }
    return found;
}

Variation volatile_names_column(const VolatileNames *names, SqlSpan statement, const char *column)
{
    Variation found = VARIES_NEVER;
    for (size_t i = 0; i < names->count; i++) {
        const VolatileName *item = &names->items[i];
        if (item->column == NULL || (column != NULL && !str_equal(item->column, column)))
            continue;
        for (const SqlToken *at = statement.at; at < statement.end; at++) {
            if (sql_is_name(at))
                found = variation_max(found, volatile_names_get(names, at->text, item->column));
        }
    }
    return found;
}

Variation volatile_names_token(const VolatileNames *names, SqlSpan statement, const SqlToken *token)
{
    if (token->kind == SQL_VARIABLE)
        return volatile_names_get(names, token->text, NULL);
    if (!sql_is_name(token))
        return VARIES_NEVER;
    if (names->of_designs && sql_text_is(token->text, DESIGN_WORDS))
        return VARIES_FREELY;
    return variation_max(
        variation_max(built_in(token), volatile_names_get(names, token->text, NULL)),
        volatile_names_column(names, statement, token->text));
}
