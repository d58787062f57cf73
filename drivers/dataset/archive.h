/* pg_dump's custom, directory and tar formats, which pg_restore turns into SQL. */
#ifndef PARTBENCH_DATASET_ARCHIVE_H
#define PARTBENCH_DATASET_ARCHIVE_H

#include "base/list.h"

bool archive_is_one(const char *path);
/* Finds a pg_restore that can read it: the machine's, or one of `others`. `command` prints it. */
MUST_CHECK bool archive_find_restorer(const char *path, const List *others, List *command,
                                      Error *err);

#endif
