/* Reads a file of any size a line at a time, as UTF-8 with LF line ends however it was saved. */
#ifndef PARTBENCH_BASE_LINES_H
#define PARTBENCH_BASE_LINES_H

#include <iconv.h>
#include <stdio.h>

#include "base/process.h"

typedef enum { LINE_END_LF, LINE_END_CRLF, LINE_END_CR } LineEnd;

/* The first line's end stands for all, so a CR within a line of an LF file is kept. */
typedef struct {
    bool utf16;
    LineEnd end;
} TextForm;

/* Only `file` and `longest` are the caller's to fill in. */
typedef struct {
    FILE *file;
    size_t longest; /* a line that passes this many bytes is given in pieces; 0 for no limit */
    Producer producer;
    Text line;     /* with its end, if it has one */
    TextForm form; /* known once a line has been read */

    bool begun;
    bool undecodable;
    iconv_t converter;
    Text raw;   /* UTF-16 that awaits the rest of its character */
    Text block; /* read, and in UTF-8 */
    size_t taken;
} Lines;

/* The command that prints a compressed file, less the file's name. Empty for any other file. */
List lines_decompressor(const char *path);
/* Reads what `unpacker` prints when it is given the file, or the file itself if that is empty. */
MUST_CHECK bool lines_open(Lines *lines, const char *path, const List *unpacker, Error *err);
/* Gives false at the end of the file. */
bool lines_next(Lines *lines);
/* Closes the file. Fails if it could not be read. `name` is for the message. */
MUST_CHECK bool lines_close(Lines *lines, const char *name, Error *err);

#endif
