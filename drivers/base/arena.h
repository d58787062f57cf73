/*
 * Memory that belongs to a lifetime. Whatever base/mem.h allocates belongs to the calling thread's
 * current arena, and is released when that arena ends. At first the arena is the whole run's.
 */
#ifndef PARTBENCH_BASE_ARENA_H
#define PARTBENCH_BASE_ARENA_H

#include <stddef.h>

typedef struct Arena Arena;

/* A new arena, which is current until it ends. */
Arena *arena_begin(void);
/* Releases all of its memory. The arena that was current when it began is current again. */
void arena_end(Arena *arena);

/*
 * Makes `arena` current, and gives the one that was. With NULL the thread allocates without a
 * lock, and only mem_free() releases what it allocated.
 */
Arena *arena_switch(Arena *arena);
Arena *arena_current(void);
Arena *arena_of(const void *memory);
/* What is kept in a static variable, a server or the run's state must be allocated in this. */
Arena *arena_of_run(void);

/* For base/mem.c. As calloc(), realloc() and free(). Memory that is resized keeps its arena. */
void *arena_allocate(size_t bytes);
void *arena_reallocate(void *memory, size_t bytes);
void arena_release(void *memory);

#endif
