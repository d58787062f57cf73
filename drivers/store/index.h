/* Finds the items of an array by digest, in constant time. Starts as {0}. */
#ifndef PARTBENCH_STORE_INDEX_H
#define PARTBENCH_STORE_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct IndexSlot *slots;
    size_t capacity;
    size_t count;
} Index;

void index_add(Index *index, uint64_t digest, size_t position);
/*
 * Gives each position that was added with this digest in turn, since different items can share
 * one. *probes starts at 0.
 */
bool index_next(const Index *index, uint64_t digest, size_t *probes, size_t *position);
void index_free(Index *index);

#endif
