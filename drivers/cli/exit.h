/* How the program ends. Users' scripts depend on these numbers. */
#ifndef PARTBENCH_CLI_EXIT_H
#define PARTBENCH_CLI_EXIT_H

#include "base/text.h"

typedef enum {
    EXIT_DONE = 0,
    EXIT_TOO_SLOW = 1,
    EXIT_BAD_INPUT = 2, /* and nothing was measured */
    EXIT_CELL_FAILED = 3,
    EXIT_STOPPED = 4, /* by the machine, part of the way through */
    EXIT_INTERRUPTED = 130,
} ExitStatus;

/* Prints the error, and gives `status`, or EXIT_INTERRUPTED if that is what it was. */
ExitStatus exit_with_error(const Error *err, ExitStatus status);
/* Prints and frees the text, and gives `status`, or EXIT_STOPPED if it cannot be written. */
ExitStatus exit_with_output(Text *output, ExitStatus status);

#endif
