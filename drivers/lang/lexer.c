#include "lang/lexer.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "lang/names.h"

/* The length of a backslash and line end, which carry a command on to the next line, or 0. */
static size_t continuation(const char *text)
{
    if (text[0] != '\\')
        return 0;
    if (text[1] == '\r' && text[2] == '\n')
        return 3;
    return text[1] == '\n' ? 2 : 0;
}

static Token start_token(const char *script, size_t at)
{
    for (;;) {
        if (script[at] != '\n' && isspace((unsigned char)script[at]))
            at++;
        else if (continuation(script + at) > 0)
            at += continuation(script + at);
        else
            return (Token){TOKEN_END, at, script + at, 0};
    }
}

static size_t digits(const char *text)
{
    return strspn(text, "0123456789");
}

static void read_number(Token *token)
{
    const char *text = token->text;
    size_t length = digits(text);
    if (text[length] == '.')
        length += 1 + digits(text + length + 1);
    if (text[length] == 'e' || text[length] == 'E') {
        const size_t power = length + (text[length + 1] == '+' || text[length + 1] == '-' ? 2 : 1);
        if (digits(text + power) > 0)
            length = power + digits(text + power);
    }
    token->kind = length == digits(text) ? TOKEN_INTEGER : TOKEN_DOUBLE;
    token->length = length;
}

static size_t symbol_length(const char *text)
{
    static const char *const pairs[] = {"<>", "!=", "<=", ">=", "<<", ">>"};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        if (strncmp(text, pairs[i], 2) == 0)
            return 2;
    }
    return 1;
}

Token lexer_token(const char *script, size_t *at)
{
    Token token = start_token(script, *at);
    const char *text = token.text;
    if (isdigit((unsigned char)text[text[0] == '.' ? 1 : 0])) {
        read_number(&token);
    } else if (name_span(text) > 0) {
        token.kind = TOKEN_WORD;
        token.length = name_span(text);
    } else if (text[0] == ':' && name_span(text + 1) > 0) {
        token.kind = TOKEN_VARIABLE;
        token.length = 1 + name_span(text + 1);
    } else if (text[0] != '\0' && text[0] != '\n') {
        token.kind = TOKEN_SYMBOL;
        token.length = symbol_length(text);
    }
    *at = token.at + token.length;
    return token;
}

Token lexer_word(const char *script, size_t *at)
{
    Token token = start_token(script, *at);
    const char *end = token.text;
    while (*end != '\0' && !isspace((unsigned char)*end) && continuation(end) == 0)
        end++;
    token.length = (size_t)(end - token.text);
    token.kind = token.length > 0 ? TOKEN_WORD : TOKEN_END;
    *at = token.at + token.length;
    return token;
}

bool token_is(Token token, const char *spelling)
{
    return name_is_keyword(token.text, token.length, spelling);
}
