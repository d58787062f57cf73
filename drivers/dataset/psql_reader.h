/* Cuts a psql file into pieces as psql would, a line at a time, so that any size can be read. */
#ifndef PARTBENCH_DATASET_PSQL_READER_H
#define PARTBENCH_DATASET_PSQL_READER_H

#include <stdint.h>

#include "base/lines.h"
#include "base/list.h"
#include "lang/sql_scanner.h"

typedef enum {
    PIECE_SQL,     /* whole lines up to one that ends a statement, or a line without any SQL */
    PIECE_COMMAND, /* from a backslash to the next command, or to the end of its line */
    PIECE_DATA,    /* a line that COPY reads */
} PieceKind;

/* Only `lines.file` is the caller's to fill in. The pieces add up to all of its lines. */
typedef struct {
    Lines lines;
    PieceKind kind;
    Text piece;
    int64_t line_number; /* of the piece's last line */

    size_t taken; /* of the line, by earlier pieces */
    SqlScanner scanner;
    bool in_copy;
} PsqlReader;

/* Gives false at the end of the file. */
bool psql_reader_next(PsqlReader *reader);
/* As lines_close(). */
MUST_CHECK bool psql_reader_close(PsqlReader *reader, const char *name, Error *err);

/* Whether a backslash command has one of those names, which have spaces between them. */
bool psql_command_is(const char *command, const char *names);
/* What follows its name. */
const char *psql_command_arguments(const char *command);
/* The | before the program that it sends its output to, or NULL. */
const char *psql_command_pipe(const char *command);
/* The ` that opens the first shell command among its arguments, or NULL; and a later one. */
const char *psql_command_backquote(const char *command);
const char *psql_next_backquote(const char *arguments);

/* A word, quoted name, string or sign of a statement, as it is written. */
typedef struct {
    const char *start;
    size_t length;
    LexemeKind kind;
} PsqlWord;

/* Moves to the next, past any comments. Begin with only `start`. Gives false at the end. */
bool psql_next_word(PsqlWord *word);
/* Whether it is one of those keywords, in any case. */
bool psql_word_is(PsqlWord word, const char *keywords);
void psql_split_words(const char *sql, List *words);
/* The text that such a word stands for. */
char *psql_unquoted(const char *word);

#endif
