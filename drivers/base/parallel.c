#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/arena.h"
#include "base/mem.h"

typedef struct {
    ParallelTask *task;
    void *context;
    size_t count;
    Arena *arena;
    atomic_size_t next;
} Queue;

static void *take_tasks(void *argument)
{
    Queue *queue = argument;
    arena_switch(queue->arena);
    for (size_t i = queue->next++; i < queue->count; i = queue->next++)
        queue->task(queue->context, i);
    return NULL;
}

void parallel_run(size_t count, int32_t threads, ParallelTask *task, void *context)
{
    Queue queue = {.task = task, .context = context, .count = count, .arena = arena_current()};
    pthread_t *others = mem_alloc((size_t)threads, sizeof *others);
    size_t started = 0;
    /* The caller works too, so a thread that cannot start only costs time. */
    while (started + 1 < (size_t)threads && started + 1 < count &&
           pthread_create(&others[started], NULL, take_tasks, &queue) == 0)
        started++;
    take_tasks(&queue);
    for (size_t i = 0; i < started; i++)
        pthread_join(others[i], NULL);
    mem_free(others);
}
