/* From a log's entry to a statement's shape, and the values that fill it. */
#ifndef PARTBENCH_REPLAY_LOGGED_STATEMENT_H
#define PARTBENCH_REPLAY_LOGGED_STATEMENT_H

#include <stdint.h>

#include "lang/logged_values.h"
#include "replay/log_entry.h"
#include "replay/omission.h"
#include "replay/sql_words.h"

/* Stands in a shape for each value that is pasted in. */
#define SHAPE_HOLE '\1'

/* What a statement does to its session's transaction block. */
typedef enum { BLOCK_KEPT, BLOCK_BEGUN, BLOCK_ENDED } BlockChange;

/* Starts as {0}, and may be filled again. */
typedef struct {
    const char *sql; /* as logged. It points into the entry */
    double ms;       /* NAN if it was logged before it ran */
    Protocol protocol;
    Omission omission;
    BlockChange change;
    bool begins; /* with BEGIN, whatever follows that */
    Text shape;
    uint64_t digest; /* of the shape, whatever its case, spacing and comments */
    Text values;     /* as a LoggedRow has them: those that are bound, and then those pasted */
    int32_t bound_count;
    int32_t pasted_count;
    Words words;
} LoggedStatement;

/* Gives false for an entry that tells of no statement's execution. */
bool logged_statement_read(LoggedStatement *statement, const LogEntry *entry);

#endif
