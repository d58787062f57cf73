#include "base/mem.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/arena.h"

static void *checked(void *memory)
{
    if (memory == NULL) {
        fputs("partbench: out of memory\n", stderr);
        abort();
    }
    return memory;
}

static size_t bytes_of(size_t count, size_t size)
{
    return size > 0 && count > SIZE_MAX / size ? SIZE_MAX : count * size;
}

void *mem_alloc(size_t count, size_t size)
{
    return checked(arena_allocate(bytes_of(count, size)));
}

void *mem_resize(void *old, size_t count, size_t size)
{
    return checked(arena_reallocate(old, bytes_of(count, size)));
}

void mem_free(void *memory)
{
    arena_release(memory);
}

void *mem_grow(void *items, size_t count, size_t size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if ((count & (count - 1)) == 0)
        items = mem_resize(items, count > 0 ? 2 * count : 1, size);
    memset((char *)items + count * size, 0, size);
    return items;
}

void mem_give_back(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
