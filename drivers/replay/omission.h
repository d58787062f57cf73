/* Why a statement of a log is not in the workload. */
#ifndef PARTBENCH_REPLAY_OMISSION_H
#define PARTBENCH_REPLAY_OMISSION_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    OMISSION_NONE,
    OMISSION_SESSION,
    OMISSION_ADMINISTRATION,
    OMISSION_UTILITY,
    OMISSION_COPY,
    OMISSION_EXECUTE,
    OMISSION_PARAMETERS,
    OMISSION_FAILED,
    OMISSION_INCOMPLETE,
    OMISSION_TOO_LONG,
    OMISSION_RARE,
    OMISSION_FAILS_HERE,
    OMISSION_COUNT,
} Omission;

/* One word, for the manifest. */
const char *omission_name(Omission omission);
/* What follows a share, as in "2% are session commands". */
const char *omission_clause(Omission omission);
/* Whether such statements are part of what the application asks of its tables. */
bool omission_loses_work(Omission omission);

#endif
