#include "store/index.h"

#include "base/mem.h"

struct IndexSlot {
    uint64_t digest;
    size_t position;
    bool used;
};

static struct IndexSlot *slot_at(const Index *index, uint64_t digest, size_t probes)
{
    /* The low bits of an FNV digest are poorly mixed. */
    return &index->slots[((size_t)(digest ^ digest >> 32) + probes) & (index->capacity - 1)];
}

static void grow(Index *index)
{
    Index old = *index;
    *index = (Index){.capacity = old.capacity > 0 ? 2 * old.capacity : 16};
    index->slots = mem_alloc(index->capacity, sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].used)
            index_add(index, old.slots[i].digest, old.slots[i].position);
    }
    index_free(&old);
}

void index_add(Index *index, uint64_t digest, size_t position)
{
    if (2 * index->count >= index->capacity)
        grow(index);
    size_t probes = 0;
    while (slot_at(index, digest, probes)->used)
        probes++;
    *slot_at(index, digest, probes) = (struct IndexSlot){digest, position, true};
    index->count++;
}

bool index_next(const Index *index, uint64_t digest, size_t *probes, size_t *position)
{
    while (index->count > 0 && slot_at(index, digest, *probes)->used) {
        const struct IndexSlot *slot = slot_at(index, digest, (*probes)++);
        if (slot->digest == digest) {
            *position = slot->position;
            return true;
        }
    }
    return false;
}

void index_free(Index *index)
{
    free(index->slots);
    *index = (Index){0};
}
