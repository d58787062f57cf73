#include "plan/prewarm_choice.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"

/* Among equals a later OID wins, since a newer partition is the likelier to be used. */
static int compare_use(const void *left, const void *right)
{
    const RelationUse *a = left;
    const RelationUse *b = right;
    const double more =
        (double)a->fetched / (double)a->blocks - (double)b->fetched / (double)b->blocks;
    return more != 0 ? (more > 0) - (more < 0) : (a->oid > b->oid) - (a->oid < b->oid);
}

static size_t keep_used(RelationUse *relations, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (relations[i].root_fetched > 0)
            relations[kept++] = relations[i];
    }
    return kept > 0 ? kept : count;
}

size_t prewarm_choose(RelationUse *relations, size_t count, int64_t room)
{
    if (count == 0)
        return 0;
    count = keep_used(relations, count);
    qsort(relations, count, sizeof *relations, compare_use);
    size_t first = count;
    for (; first > 0 && room > 0; room -= relations[first].blocks) {
        first--;
        relations[first].blocks = number_min(relations[first].blocks, room);
    }
    memmove(relations, relations + first, (count - first) * sizeof *relations);
    return count - first;
}
