/* Allocation in the current arena. It never returns NULL: without memory the program aborts. */
#ifndef PARTBENCH_BASE_MEM_H
#define PARTBENCH_BASE_MEM_H

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed room for `count` items. */
void *mem_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *mem_resize(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
/* Makes room for items[count], zeroed, in an array that has only ever grown through this call. */
void *mem_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
/* Releases memory before its arena ends, for loops whose length has no bound. */
void mem_free(void *memory);

/* Returns freed pages to the system, so that they count again only once they are written. */
void mem_give_back(void);

/* Adds a zeroed item to a growing array, and gives its address. */
#define MEM_PUSH(items, count)                                                                     \
    ((items) = mem_grow(items, count, sizeof(*(items))), &(items)[(count)++])

#endif
