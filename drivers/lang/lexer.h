/* Cuts the line of a backslash command into words, or into the tokens of an expression. */
#ifndef PARTBENCH_LANG_LEXER_H
#define PARTBENCH_LANG_LEXER_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    TOKEN_END, /* of the line */
    TOKEN_WORD,
    TOKEN_VARIABLE, /* with its colon */
    TOKEN_INTEGER,
    TOKEN_DOUBLE,
    TOKEN_SYMBOL, /* an operator, or any other character */
} TokenKind;

typedef struct {
    TokenKind kind;
    size_t at; /* its offset in the script */
    const char *text;
    size_t length;
} Token;

/* Both move *at past what they give, but never past the end of the line. */
Token lexer_token(const char *script, size_t *at);
/* A TOKEN_WORD of everything up to white space, or TOKEN_END. */
Token lexer_word(const char *script, size_t *at);
/* In any case. */
bool token_is(Token token, const char *spelling);
/* For printf's "%.*s". */
#define TOKEN_QUOTED(token) source_quote_length((token).text, (token).length), (token).text

#endif
