/*
 * A run's arguments, kept in the cache while it is unfinished. The manifest has them too, but
 * scrubbed of paths and hosts, and only once the tables are built. Neither holds a password.
 */
#ifndef PARTBENCH_CLI_RESUME_ARGS_H
#define PARTBENCH_CLI_RESUME_ARGS_H

#include "store/record.h"

/*
 * Also keeps the folder's name for this process until it ends, or refuses one that another keeps.
 * The folder's own lock cannot, since it is made only once the tables are built.
 */
MUST_CHECK bool resume_args_save(const char *folder, const List *arguments, Error *err);
void resume_args_remove(const char *folder);
/* Adds the arguments of the run in `folder`, whose record may be NULL. False if they are not known.
 */
bool resume_args_read(const char *folder, const Record *record, List *arguments);

#endif
