/* What in a dump leads outside its server, as far as its text tells. */
#ifndef PARTBENCH_DATASET_OUTSIDE_H
#define PARTBENCH_DATASET_OUTSIDE_H

#include "base/list.h"

/* Checks the items of --allow-outside. */
MUST_CHECK bool outside_check_items(const List *allowed, Error *err);
/* Refuses a way out that is not allowed. `sql` is the dump without its rows. */
MUST_CHECK bool outside_check_dump(const char *name, const char *sql, const List *allowed,
                                   Error *err);

#endif
