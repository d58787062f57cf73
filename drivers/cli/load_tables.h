/* What `partbench load` does with pgbench's tables before it runs a built-in script. */
#ifndef PARTBENCH_CLI_LOAD_TABLES_H
#define PARTBENCH_CLI_LOAD_TABLES_H

#include <stdint.h>

#include "base/list.h"

typedef struct {
    int64_t scale;
    int64_t partitions;
    const char *method; /* NULL when pgbench_accounts is not partitioned */
} LoadTables;

/* With `vacuum`, also vacuums the branches and tellers, and empties the history. */
MUST_CHECK bool load_tables_prepare(const Pairs *endpoint, bool vacuum, LoadTables *tables,
                                    Error *err);

#endif
