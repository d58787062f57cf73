#include "answers/sql_tokens.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "base/text.h"
#include "lang/names.h"
#include "lang/sql_scanner.h"

/* Dollar quotes that lie deeper than this in a DO are taken as strings. */
#define MAX_NESTING 8

static SqlToken *add(SqlTokens *tokens, SqlTokenKind kind, const char *text, size_t length)
{
    SqlToken *token = MEM_PUSH(tokens->items, tokens->count);
    *token = (SqlToken){kind, str_copy_bytes(text, length), 1};
    return token;
}

static void add_string(SqlTokens *tokens, const char *at, const char *end)
{
    add(tokens, SQL_STRING, at, (size_t)(end - at));
    for (at++; at < end; at++) {
        if (at[0] == ':' && at[-1] != ':' && name_length(at + 1) > 0)
            add(tokens, SQL_VARIABLE, at, name_length(at + 1) + 1);
    }
}

static void add_word(SqlTokens *tokens, const char *at, size_t length)
{
    const bool after_dot = sql_is(&tokens->items[tokens->count - 1], ".");
    for (char *c = add(tokens, after_dot ? SQL_NAME : SQL_WORD, at, length)->text; *c != '\0'; c++)
        *c = (char)tolower((unsigned char)*c);
}

/* Adds the number or symbol at `at`, which may span lexemes, and gives its length. */
static size_t add_plain(SqlTokens *tokens, const char *at)
{
    if (*at == ':' && name_length(at + 1) > 0)
        return strlen(add(tokens, SQL_VARIABLE, at, name_length(at + 1) + 1)->text);
    if (isdigit((unsigned char)*at))
        return strlen(add(tokens, SQL_NUMBER, at, strspn(at, "0123456789."))->text);
    return strlen(add(tokens, SQL_SYMBOL, at, str_starts_with(at, "::") ? 2 : 1)->text);
}

static bool is_in_do(const SqlTokens *tokens)
{
    return sql_is(&tokens->items[tokens->count - 1], "do plpgsql") ||
           (tokens->count > 1 && sql_is(&tokens->items[1], "do"));
}

static char *body_of(const char *at, Lexeme lexeme)
{
    return str_copy_bytes(at + lexeme.opening, lexeme.length - lexeme.opening - lexeme.closing);
}

static void add_all(SqlTokens *tokens, const char *at, int32_t nesting)
{
    SqlScanner scanner = {0};
    for (Lexeme lexeme; (lexeme = sql_scan(&scanner, at)).kind != LEXEME_END; at += lexeme.length) {
        if (lexeme.kind == LEXEME_DOLLAR_STRING && nesting < MAX_NESTING && is_in_do(tokens)) {
            add_all(tokens, body_of(at, lexeme), nesting + 1);
        } else if (lexeme_is_string(lexeme)) {
            add_string(tokens, at, at + lexeme.length);
        } else if (lexeme.kind == LEXEME_QUOTED_NAME) {
            const char *name = str_replaced(body_of(at, lexeme), "\"\"", "\"");
            add(tokens, SQL_NAME, name, strlen(name));
        } else if (lexeme.kind == LEXEME_WORD) {
            add_word(tokens, at, lexeme.length);
        } else if (!lexeme_is_blank(lexeme)) {
            lexeme.length = add_plain(tokens, at);
        }
    }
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
}

SqlTokens sql_tokens_new(const char *sql)
{
    SqlTokens tokens = {0};
    add(&tokens, SQL_END, "", 0);
    add_all(&tokens, sql, 0);
    add(&tokens, SQL_END, "", 0);
    match_brackets(&tokens);
    tokens.all = (SqlSpan){tokens.items + 1, tokens.items + tokens.count - 1};
    return tokens;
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
