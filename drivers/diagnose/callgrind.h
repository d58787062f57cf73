/* Counts a server's instructions, by call path, with valgrind's callgrind. */
#ifndef PARTBENCH_DIAGNOSE_CALLGRIND_H
#define PARTBENCH_DIAGNOSE_CALLGRIND_H

#include "store/stacks.h"

/* A backend that runs this writes out what it has counted since the last time. */
#define CALLGRIND_DUMP_SQL "SELECT pg_catalog.pg_postmaster_start_time()"
/* About how many times slower a server then runs. */
#define CALLGRIND_SLOWDOWN 50

/* The command to put before the server's. Its account must be able to write in `folder`.
 */
List callgrind_wrapper(const char *valgrind, const char *folder);
/* Adds the cure to the failure of a server under valgrind, if one is known. */
void callgrind_explain(Error *failure);
/* Adds the dumps that are there, a backend's and its parallel workers', and removes them. */
MUST_CHECK bool callgrind_collect(const char *folder, Stacks *stacks, Error *err);
/* Adds one dump, and changes its text. */
void callgrind_parse(char *dump, Stacks *stacks);

#endif
