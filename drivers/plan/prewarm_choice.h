/* Which blocks a server that had run the load for long would have in its buffers, roughly. */
#ifndef PARTBENCH_PLAN_PREWARM_CHOICE_H
#define PARTBENCH_PLAN_PREWARM_CHOICE_H

#include <stddef.h>
#include <stdint.h>

/* A table, an index or a TOAST table, and what a short stretch of the load did with it. */
typedef struct {
    int64_t oid;
    int64_t blocks;
    int64_t fetched;      /* blocks, whether read or found in the buffers */
    int64_t root_fetched; /* the same, from any part of its root table */
} RelationUse;

/*
 * Keeps the parts of the tables that were used, or of all if none was, as far as `room` blocks
 * go. Those whose blocks were fetched most often are kept first, and the last may get fewer
 * `blocks`. Gives how many are kept. They end up in the reverse order, which is the one to read
 * them in: a full cache evicts what was read first.
 */
size_t prewarm_choose(RelationUse *relations, size_t count, int64_t room);

#endif
