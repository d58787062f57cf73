/*
 * Tells SQL's code from its quotes and comments, by the rules of PostgreSQL's scan.l with
 * standard_conforming_strings on. It takes any text, valid or not, whole or a line at a time.
 */
#ifndef PARTBENCH_LANG_SQL_SCANNER_H
#define PARTBENCH_LANG_SQL_SCANNER_H

#include "base/text.h"

typedef enum {
    LEXEME_END, /* of the text. No other lexeme is empty */
    LEXEME_SPACE,
    LEXEME_LINE_COMMENT, /* without the end of its line */
    LEXEME_BLOCK_COMMENT,
    LEXEME_STRING,        /* a B, X, N or U& before it is scanned as code */
    LEXEME_ESCAPE_STRING, /* E'...', or a '...' that continues one on a later line */
    LEXEME_DOLLAR_STRING,
    LEXEME_QUOTED_NAME,
    LEXEME_WORD,   /* a keyword or a name */
    LEXEME_NUMBER, /* a digit, with the letters, digits and underscores after it */
    LEXEME_SIGN,   /* any other single byte */
} LexemeKind;

/* What a quote or a comment holds lies between its opening and its closing marks. */
typedef struct {
    LexemeKind kind;
    size_t length;
    size_t opening; /* the mark's length. 0 if it was in an earlier text */
    size_t closing; /* the mark's length. 0 if the text ended first */
} Lexeme;

typedef enum {
    CONTINUATION_NONE,
    CONTINUATION_AFTER_NEWLINE, /* an escape string has ended on this line */
    CONTINUATION_AT_QUOTE,      /* and only blanks, with a newline among them, have followed */
} Continuation;

/* Starts as {0}. Its memory grows only with the longest dollar tag. */
typedef struct {
    LexemeKind open; /* the quote or block comment that the last text left open, or LEXEME_END */
    size_t depth;    /* of block comments */
    Text tag;        /* of a dollar quote, with both dollars */
    Continuation continuation;
} SqlScanner;

/*
 * The lexeme that starts `text`. The next call takes the text after it or, at the end of a text
 * that ended with a newline, the next lines. While nothing is open, a caller may pass over bytes
 * that are not SQL, such as a psql command.
 */
Lexeme sql_scan(SqlScanner *scanner, const char *text);
/* Whether the text so far ends inside a quote or a block comment. */
bool sql_scanner_is_open(const SqlScanner *scanner);

bool lexeme_is_comment(Lexeme lexeme);
/* White space or a comment. */
bool lexeme_is_blank(Lexeme lexeme);
/* Any of the three kinds. */
bool lexeme_is_string(Lexeme lexeme);

#endif
