/*
 * Hides the rows and secrets that SQL, plans, errors and logs can carry. Each function keeps what
 * is known to be harmless, and gives a copy with *** in place of the rest.
 */
#ifndef PARTBENCH_SERVER_MASK_H
#define PARTBENCH_SERVER_MASK_H

#include "base/error.h"

/* Without its comments, and the literals that are not harmless values. It may be cut short. */
char *mask_sql(const char *sql);
/* The same for EXPLAIN's text, from which plan_text_shortened() may have left lines out. */
char *mask_plan(const char *plan);

/*
 * A message that a server or a user's function wrote. It keeps the words of
 * scripts/message_words.txt, the names of tables and the like, and, if no word was hidden, numbers.
 */
char *mask_message(const char *message);
/* A message of our own, which may quote a value or a line of psql's or pgbench's. */
char *mask_own_message(const char *message);
/* The message and the hint, which may be a server's. It gains the SQLSTATE if any is hidden. */
char *mask_error(const Error *err);
/* Lines of a server's log, or of psql's or pgbench's output. */
char *mask_log(const char *log);

#endif
