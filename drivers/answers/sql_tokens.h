/* Cuts SQL into tokens, and finds its clauses and lists. It takes any text, valid or not. */
#ifndef PARTBENCH_ANSWERS_SQL_TOKENS_H
#define PARTBENCH_ANSWERS_SQL_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    SQL_WORD,     /* a keyword or a name, in lower case */
    SQL_NAME,     /* one that cannot be a keyword: it was quoted, or follows a dot */
    SQL_VARIABLE, /* with its colon. One inside a string also follows that string */
    SQL_NUMBER,
    SQL_STRING,
    SQL_SYMBOL, /* one character, or :: */
    SQL_END,    /* stands before the first token and after the last */
} SqlTokenKind;

typedef struct {
    SqlTokenKind kind;
    char *text;
    size_t width; /* in tokens: 1, or up to and including the bracket that closes this one */
} SqlToken;

/* The tokens from `at` up to `end`. It is always safe to look one token beyond either side. */
typedef struct {
    const SqlToken *at;
    const SqlToken *end;
} SqlSpan;

typedef struct {
    SqlToken *items;
    size_t count;
    SqlSpan all;
} SqlTokens;

/* The body of a DO counts as code, and any other dollar-quoted text as a string. */
SqlTokens sql_tokens_new(const char *sql);

/* Whether the text is one of `words`, which have a space between them. */
bool sql_text_is(const char *text, const char *words);
/* The same for a keyword or a symbol. */
bool sql_is(const SqlToken *token, const char *words);
bool sql_is_name(const SqlToken *token);

/* The first of `words` outside brackets, or span.end. */
const SqlToken *sql_find(SqlSpan span, const char *words);
/* Whether one of `words` stands anywhere, in brackets or not. */
bool sql_has(SqlSpan span, const char *words);
/* What is between a bracket and the one that closes it. */
SqlSpan sql_inside(const SqlToken *bracket);
/* Takes the next item that is not empty off a list, or gives false. */
bool sql_next(SqlSpan *list, const char *separator, SqlSpan *item);
/* The item with that index, or an empty span. */
SqlSpan sql_item(SqlSpan list, const char *separator, size_t index);

#endif
