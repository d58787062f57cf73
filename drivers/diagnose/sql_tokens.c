/* A tokenizer that knows as much of PostgreSQL's SQL as it takes to tell code from text. */
#include "diagnose/sql_tokens.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "base/text.h"
#include "lang/names.h"

static SqlToken *add(SqlTokens *tokens, SqlTokenKind kind, const char *text, size_t length)
{
    SqlToken *token = MEM_PUSH(tokens->items, tokens->count);
    *token = (SqlToken){kind, str_copy_bytes(text, length), 1};
    return token;
}

static const char *after_comment(const char *at)
{
    if (at[0] == '-')
        return at + strcspn(at, "\n");
    size_t depth = 0;
    do {
        const bool opens = str_starts_with(at, "/*");
        const bool closes = str_starts_with(at, "*/");
        depth = depth + opens - closes;
        at += opens || closes ? 2 : 1;
    } while (depth > 0 && *at != '\0');
    return at;
}

static const char *closing_quote(const char *at, bool escapes)
{
    const char quote = *at++;
    while (*at != '\0' && (*at != quote || at[1] == quote))
        at += *at == quote || (escapes && *at == '\\' && at[1] != '\0') ? 2 : 1;
    return at;
}

static void add_string(SqlTokens *tokens, const char *at, const char *end)
{
    add(tokens, SQL_STRING, at, (size_t)(end - at));
    for (at++; at < end; at++) {
        if (at[0] == ':' && at[-1] != ':' && name_length(at + 1) > 0)
            add(tokens, SQL_VARIABLE, at, name_length(at + 1) + 1);
    }
}

static const char *add_quoted(SqlTokens *tokens, const char *at, bool escapes)
{
    const char *end = closing_quote(at, escapes);
    if (*at == '"') {
        SqlToken *name = add(tokens, SQL_NAME, at + 1, (size_t)(end - at - 1));
        char *plain = str_replaced(name->text, "\"\"", "\"");
        free(name->text);
        name->text = plain;
    } else {
        add_string(tokens, at, end);
    }
    return end + (*end != '\0');
}

static const char *add_dollar_quoted(SqlTokens *tokens, const char *at, size_t tag_length)
{
    const SqlToken *last = &tokens->items[tokens->count - 1];
    if (sql_is(last, "do plpgsql") || (tokens->count > 1 && sql_is(&tokens->items[1], "do")))
        return at + tag_length;
    char *tag = str_copy_bytes(at, tag_length);
    const char *end = strstr(at + tag_length, tag);
    end = end != NULL ? end + tag_length : at + strlen(at);
    add_string(tokens, at, end);
    free(tag);
    return end;
}

static const char *add_word(SqlTokens *tokens, const char *at)
{
    const bool after_dot = sql_is(&tokens->items[tokens->count - 1], ".");
    const size_t length = name_length(at);
    for (char *c = add(tokens, after_dot ? SQL_NAME : SQL_WORD, at, length)->text; *c != '\0'; c++)
        *c = (char)tolower((unsigned char)*c);
    return at + length;
}

static const char *add_next(SqlTokens *tokens, const char *at)
{
    if (isspace((unsigned char)*at))
        return at + 1;
    if (str_starts_with(at, "--") || str_starts_with(at, "/*"))
        return after_comment(at);
    if (*at == '\'' || *at == '"')
        return add_quoted(tokens, at, false);
    if ((*at == 'e' || *at == 'E') && at[1] == '\'')
        return add_quoted(tokens, at + 1, true);
    if (*at == '$' && at[1 + name_length(at + 1)] == '$')
        return add_dollar_quoted(tokens, at, name_length(at + 1) + 2);
    if (name_length(at) > 0)
        return add_word(tokens, at);
    if (str_starts_with(at, "::"))
        return at + strlen(add(tokens, SQL_SYMBOL, at, 2)->text);
    if (*at == ':' && name_length(at + 1) > 0)
        return at + strlen(add(tokens, SQL_VARIABLE, at, name_length(at + 1) + 1)->text);
    if (isdigit((unsigned char)*at))
        return at + strlen(add(tokens, SQL_NUMBER, at, strspn(at, "0123456789."))->text);
    add(tokens, SQL_SYMBOL, at, 1);
    return at + 1;
}

static void match_brackets(SqlTokens *tokens)
{
    size_t *open = mem_alloc(tokens->count, sizeof *open);
    size_t depth = 0;
    for (size_t i = 0; i < tokens->count; i++) {
        if (sql_is(&tokens->items[i], "( [")) {
            open[depth++] = i;
        } else if (depth > 0 && sql_is(&tokens->items[i], ") ]")) {
            depth--;
            tokens->items[open[depth]].width = i - open[depth] + 1;
        }
    }
    free(open);
}

SqlTokens sql_tokens_new(const char *sql)
{
    SqlTokens tokens = {0};
    add(&tokens, SQL_END, "", 0);
    while (*sql != '\0')
        sql = add_next(&tokens, sql);
    add(&tokens, SQL_END, "", 0);
    match_brackets(&tokens);
    tokens.all = (SqlSpan){tokens.items + 1, tokens.items + tokens.count - 1};
    return tokens;
}

void sql_tokens_free(SqlTokens *tokens)
{
    for (size_t i = 0; i < tokens->count; i++)
        free(tokens->items[i].text);
    free(tokens->items);
    *tokens = (SqlTokens){0};
}

bool sql_text_is(const char *text, const char *words)
{
    const size_t length = strlen(text);
    for (const char *at = words; length > 0 && (at = strstr(at, text)) != NULL; at++) {
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    }
    return false;
}

bool sql_is(const SqlToken *token, const char *words)
{
    return (token->kind == SQL_WORD || token->kind == SQL_SYMBOL) &&
           sql_text_is(token->text, words);
}

bool sql_is_name(const SqlToken *token)
{
    return token->kind == SQL_WORD || token->kind == SQL_NAME;
}

/* IS DISTINCT FROM, WITHIN GROUP and a column's label begin no clause. */
static bool is_mere_word(const SqlToken *token)
{
    return (sql_is(token, "from") && sql_is(token - 1, "distinct")) ||
           (sql_is(token, "group") && sql_is(token - 1, "within")) ||
           (sql_is(token, "from group order limit offset window") && sql_is(token - 1, "as"));
}

const SqlToken *sql_find(SqlSpan span, const char *words)
{
    for (const SqlToken *at = span.at; at < span.end; at += at->width) {
        if (sql_is(at, words) && !is_mere_word(at))
            return at;
    }
    return span.end;
}

bool sql_has(SqlSpan span, const char *words)
{
    for (const SqlToken *at = span.at; at < span.end; at++) {
        if (sql_is(at, words))
            return true;
    }
    return false;
}

SqlSpan sql_inside(const SqlToken *bracket)
{
    if (bracket->width < 2)
        return (SqlSpan){bracket, bracket};
    return (SqlSpan){bracket + 1, bracket + bracket->width - 1};
}

bool sql_next(SqlSpan *list, const char *separator, SqlSpan *item)
{
    while (list->at < list->end && sql_is(list->at, separator))
        list->at++;
    if (list->at >= list->end)
        return false;
    *item = (SqlSpan){list->at, sql_find(*list, separator)};
    list->at = item->end;
    return true;
}

SqlSpan sql_item(SqlSpan list, const char *separator, size_t index)
{
    for (SqlSpan item; sql_next(&list, separator, &item); index--) {
        if (index == 0)
            return item;
    }
    return (SqlSpan){list.end, list.end};
}
