#include "base/arena.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>

/* Stands before each allocation. Each is malloc's own, so that the sanitizers still see it. */
typedef struct Chunk {
    alignas(max_align_t) Arena *arena;
    struct Chunk *next;
    struct Chunk **link; /* what points to this one */
} Chunk;

struct Arena {
    pthread_mutex_t lock;
    Chunk *chunks;
    Arena *outer;
};

static Arena run_arena = {.lock = PTHREAD_MUTEX_INITIALIZER};
static _Thread_local Arena *current = &run_arena;

static void *attach(Chunk *chunk, Arena *arena)
{
    chunk->arena = arena;
    if (arena != NULL) {
        pthread_mutex_lock(&arena->lock);
        chunk->next = arena->chunks;
        chunk->link = &arena->chunks;
        if (chunk->next != NULL)
            chunk->next->link = &chunk->next;
        arena->chunks = chunk;
        pthread_mutex_unlock(&arena->lock);
    }
    return chunk + 1;
}

static Chunk *detach(void *memory)
{
    Chunk *chunk = (Chunk *)memory - 1;
    if (chunk->arena != NULL) {
        pthread_mutex_lock(&chunk->arena->lock);
        *chunk->link = chunk->next;
        if (chunk->next != NULL)
            chunk->next->link = chunk->link;
        pthread_mutex_unlock(&chunk->arena->lock);
    }
    return chunk;
}

void *arena_allocate(size_t bytes)
{
    Chunk *chunk = bytes <= SIZE_MAX - sizeof(Chunk) ? calloc(1, sizeof(Chunk) + bytes) : NULL;
    return chunk != NULL ? attach(chunk, current) : NULL;
}

void *arena_reallocate(void *memory, size_t bytes)
{
    if (memory == NULL)
        return arena_allocate(bytes);
    if (bytes > SIZE_MAX - sizeof(Chunk))
        return NULL;
    Chunk *old = detach(memory);
    Chunk *moved = realloc(old, sizeof(Chunk) + bytes);
    if (moved != NULL)
        return attach(moved, moved->arena);
    attach(old, old->arena);
    return NULL;
}

void arena_release(void *memory)
{
    if (memory != NULL)
        free(detach(memory));
}

Arena *arena_begin(void)
{
    Arena *arena = arena_allocate(sizeof *arena);
    if (arena == NULL)
        abort();
    pthread_mutex_init(&arena->lock, NULL);
    arena->outer = arena_switch(arena);
    return arena;
}

void arena_end(Arena *arena)
{
    current = arena->outer;
    for (Chunk *chunk = arena->chunks, *next = NULL; chunk != NULL; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    pthread_mutex_destroy(&arena->lock);
    arena_release(arena);
}

Arena *arena_switch(Arena *arena)
{
    Arena *was = current;
    current = arena;
    return was;
}

Arena *arena_current(void)
{
    return current;
}

Arena *arena_of_run(void)
{
    return &run_arena;
}

Arena *arena_of(const void *memory)
{
    return ((const Chunk *)memory - 1)->arena;
}
