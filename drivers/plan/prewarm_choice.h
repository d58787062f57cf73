/* Which blocks a server that had run the load for long would have in its buffers, roughly. */
#ifndef PARTBENCH_PLAN_PREWARM_CHOICE_H
#define PARTBENCH_PLAN_PREWARM_CHOICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A table, an index or a TOAST table, and what was done with it. */
typedef struct {
    int64_t oid;
    int64_t blocks;
    int64_t fetched;      /* blocks, whether read or found in the buffers */
    int64_t root_fetched; /* the same, from any part of its root table */
    bool root_named;      /* by a script */
} RelationUse;

typedef struct {
    RelationUse *items;
    size_t count;
} Relations;

int64_t prewarm_blocks(Relations relations);
/*
 * The parts of the tables that were named, or fetched from between two readings, or of all tables
 * if none was. Their counts are the differences. Both readings are in the order of their OIDs.
 */
Relations prewarm_used(Relations before, Relations after);
/*
 * As many as `room` blocks hold. Those whose blocks were fetched most often are taken first, and
 * the last may get fewer `blocks`. They come in the reverse order, which is the one to read them
 * in: a full cache evicts what was read first.
 */
Relations prewarm_choose(Relations relations, int64_t room);

#endif
