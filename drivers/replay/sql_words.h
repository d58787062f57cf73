/* Cuts logged SQL into words that point into it, fast enough for every line of a large log. */
#ifndef PARTBENCH_REPLAY_SQL_WORDS_H
#define PARTBENCH_REPLAY_SQL_WORDS_H

#include "lang/sql_scanner.h"

typedef enum {
    WORD_END,
    WORD_NAME, /* or a keyword */
    WORD_QUOTED_NAME,
    WORD_NUMBER,    /* with its sign, where that cannot be an operator */
    WORD_STRING,    /* with its quotes */
    WORD_PARAMETER, /* $1 */
    WORD_VARIABLE,  /* :v1 */
    WORD_SIGN,      /* one character, or :: or := */
} WordKind;

typedef struct {
    WordKind kind;
    const char *text;
    size_t length;
    size_t quote; /* the length of the mark that opens a string, and that of its closing one */
    size_t unquote;
    bool spaced; /* white space or a comment comes before it */
} Word;

/* Starts as {0}, and may be filled again. A WORD_END follows the last. */
typedef struct {
    Word *items;
    size_t count;
    size_t room;
    bool unfinished; /* it ends inside a quote or a comment */
} Words;

/* `variables` is for a script's text. In SQL itself, a colon is only a sign. */
void words_split(Words *words, const char *sql, bool variables);
/* Whether it is one of the keywords or signs in `choices`, which have spaces between them. */
bool word_is(const Word *word, const char *choices);
bool word_is_constant(const Word *word);
/* In a script, where \; joins statements into one command. It must not be the first word. */
bool word_ends_command(const Word *word);
/* The bracket that closes this one, or the WORD_END. */
const Word *word_closing(const Word *bracket);

#endif
