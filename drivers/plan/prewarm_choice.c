#include "plan/prewarm_choice.h"

#include <stdlib.h>

#include "base/mem.h"
#include "base/number.h"

int64_t prewarm_blocks(Relations relations)
{
    int64_t blocks = 0;
    for (size_t i = 0; i < relations.count; i++)
        blocks += relations.items[i].blocks;
    return blocks;
}

Relations prewarm_used(Relations before, Relations after)
{
    Relations all = {0};
    Relations used = {0};
    for (size_t i = 0, at = 0; i < before.count; i++) {
        RelationUse one = before.items[i];
        while (at < after.count && after.items[at].oid < one.oid)
            at++;
        if (at == after.count || after.items[at].oid != one.oid)
            continue;
        one.fetched = after.items[at].fetched - one.fetched;
        one.root_fetched = after.items[at].root_fetched - one.root_fetched;
        *MEM_PUSH(all.items, all.count) = one;
        if (one.root_named || one.root_fetched > 0)
            *MEM_PUSH(used.items, used.count) = one;
    }
    return used.count > 0 ? used : all;
}

/* Among equals a later OID wins, since a newer partition is the likelier to be used. */
static int compare_use(const void *left, const void *right)
{
    const RelationUse *a = left;
    const RelationUse *b = right;
    const double more =
        (double)a->fetched / (double)a->blocks - (double)b->fetched / (double)b->blocks;
    return more != 0 ? (more > 0) - (more < 0) : (a->oid > b->oid) - (a->oid < b->oid);
}

Relations prewarm_choose(Relations relations, int64_t room)
{
    RelationUse *sorted = mem_alloc(relations.count, sizeof *sorted);
    for (size_t i = 0; i < relations.count; i++)
        sorted[i] = relations.items[i];
    qsort(sorted, relations.count, sizeof *sorted, compare_use);
    size_t first = relations.count;
    for (; first > 0 && room > 0; room -= sorted[first].blocks) {
        first--;
        sorted[first].blocks = number_min(sorted[first].blocks, room);
    }
    return (Relations){sorted + first, relations.count - first};
}
