/* Keeps what the server was linked from, and links it again with its code in another order. */
#ifndef PARTBENCH_BUILDS_RELINK_H
#define PARTBENCH_BUILDS_RELINK_H

#include <stdint.h>

#include "base/list.h"

/*
 * `command` links the server when run in `folder`. Makes the new folder `kept`, with its objects
 * and the rest of the command, and proves that they link. Where they do not, `kept` is left absent,
 * and `err` says why.
 */
MUST_CHECK bool relink_keep(const char *command, const char *folder, const char *kept, Error *err);
/*
 * Writes the server `program`. The seed orders the objects, and the functions and variables inside
 * each. A file's functions stay together, as in any real build, so it runs about as fast.
 */
MUST_CHECK bool relink(const char *kept, uint64_t seed, const char *program, Error *err);
/* The same without shuffling, with other files for some kept objects, and with `more` arguments. */
MUST_CHECK bool relink_with(const char *kept, const Pairs *replacements, const List *more,
                            const char *program, Error *err);

#endif
