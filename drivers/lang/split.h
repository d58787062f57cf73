/* Finds where an SQL command ends, and the text that pgbench would send for it. */
#ifndef PARTBENCH_LANG_SPLIT_H
#define PARTBENCH_LANG_SPLIT_H

#include "base/text.h"
#include "lang/source.h"

typedef enum { WITHIN_CODE, WITHIN_QUOTES, WITHIN_COMMENT } Within;

/* Variables are found by a blind scan, so any colon may start one. */
typedef struct {
    size_t at;        /* in the command's text */
    size_t source_at; /* in the script */
    Within within;
} Colon;

/* Starts as {0}. */
typedef struct {
    Text text;
    bool has_code;  /* anything but comments, white space and semicolons */
    size_t code_at; /* where that starts in `text` */
    size_t code_source_at;
    Colon *colons;
    size_t colon_count;
    /* The highest $n that the command itself does not declare, or 0, and its place in the script.
     */
    int64_t parameter;
    size_t parameter_at;
    bool copies_in; /* one of its statements is a COPY FROM STDIN */
} SqlText;

/* The first offset from `at` on that is neither white space nor in a -- comment. */
size_t split_skip_blanks(const char *script, size_t at);
/* Reads through a semicolon, or up to a backslash command or the end, and moves *at there. */
MUST_CHECK bool split_sql(const Source *source, size_t *at, SqlText *sql, Error *err);
/* Whether a backslash command starts here. \; and \: belong to SQL. */
bool split_at_command(const char *text);

#endif
