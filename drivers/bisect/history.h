/* `git bisect`, in a clone of our own that has no files. The user's repository is only read. */
#ifndef PARTBENCH_BISECT_HISTORY_H
#define PARTBENCH_BISECT_HISTORY_H

#include "base/list.h"
#include "base/text.h"
#include "bisect/step.h"

typedef struct {
    char *source; /* an absolute path, or a URL that may hold a password */
    char *clone;
    char *good, *bad; /* the ends, by their full names */
    List suspects;    /* the commits that may hold the change */
    char *next;       /* the one to judge, or NULL when none is left that could tell more */
} History;

/* Clones `source`, and begins the bisection. Close the history after a failure too. */
MUST_CHECK bool history_open(History *history, const char *source, const char *good,
                             const char *bad, Error *err);
/* Tells git on which side `next` is. SIDE_NONE skips it. */
MUST_CHECK bool history_mark(History *history, Side side, Error *err);
/* Adds what `git bisect replay` takes. */
MUST_CHECK bool history_log(const History *history, Text *log, Error *err);
/* Adds a line for each suspect, with its subject. */
MUST_CHECK bool history_describe_suspects(const History *history, Text *output, Error *err);
void history_close(History *history);

#endif
