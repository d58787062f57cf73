/* Cuts a psql file into pieces as psql would, a line at a time, so that any size can be read. */
#ifndef PARTBENCH_DATASET_PSQL_READER_H
#define PARTBENCH_DATASET_PSQL_READER_H

#include <stdint.h>
#include <stdio.h>

#include "base/list.h"
#include "base/text.h"

typedef enum {
    PIECE_SQL,     /* whole lines up to one that ends a statement, or a line without any SQL */
    PIECE_COMMAND, /* from a backslash to the end of its line */
    PIECE_DATA,    /* a line that COPY reads */
} PieceKind;

/* Only `file` is the caller's to fill in. The pieces add up to all of its bytes. */
typedef struct {
    FILE *file;
    PieceKind kind;
    Text piece;
    int64_t line_number; /* of the piece's last line */

    char *line;
    size_t room;
    size_t length;
    size_t taken;  /* of the line, by earlier pieces */
    char *closing; /* what ends the open string or quoted name */
    bool escapes;  /* whether a backslash escapes in it */
    int32_t comments;
    bool in_copy;
} PsqlReader;

/* Gives false at the end of the file. */
bool psql_reader_next(PsqlReader *reader);
/* Closes the file too. */
void psql_reader_close(PsqlReader *reader);

/* Adds the words, quoted names, strings and signs of a plain statement, each as it is written. */
void psql_split_words(const char *sql, List *words);
/* The caller's text that such a word stands for. */
char *psql_unquoted(const char *word);

#endif
