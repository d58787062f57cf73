/* The handover between turns. */
#include "load/turns.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/mem.h"

typedef struct {
    Slice slice;
    bool is_slice;
    bool overlaps; /* its ramp may run during the drain of the turn before */
    int32_t threads;
    int32_t awaited; /* threads that must leave before those that wait for it may go on */
    /* Each turn has its own, so that an idle thread sleeps through any number of turns. */
    pthread_cond_t released;
} Turn;

struct Turns {
    Turn *items;
    size_t count;
    pthread_mutex_t lock; /* guards `awaited` */
};

Turns *turns_new(size_t capacity)
{
    Turns *turns = mem_alloc(1, sizeof *turns);
    turns->items = mem_alloc(capacity, sizeof *turns->items);
    pthread_mutex_init(&turns->lock, NULL);
    return turns;
}

void turns_free(Turns *turns)
{
    for (size_t i = 0; i < turns->count; i++)
        pthread_cond_destroy(&turns->items[i].released);
    pthread_mutex_destroy(&turns->lock);
    mem_free(turns->items);
    mem_free(turns);
}

void turns_add(Turns *turns, const Phase *phase, int32_t threads)
{
    Turn *turn = &turns->items[turns->count++];
    turn->is_slice = phase->kind == PHASE_SLICE;
    turn->threads = threads;
    pthread_cond_init(&turn->released, NULL);
    int32_t outgoing = 0;
    if (turn > turns->items) {
        Turn *previous = turn - 1;
        turn->overlaps = previous->is_slice && turn->is_slice && phase->lead > 0;
        /* No thread leaves a slice before all its timing is over, so the first to go tells. */
        previous->awaited = turn->overlaps ? 1 : previous->threads;
        if (turn->overlaps && previous->threads > threads)
            outgoing = previous->threads - threads;
    }
    slice_init(&turn->slice, phase, threads, outgoing);
}

static bool must_wait(const Turn *previous, const Turn *turn, int32_t thread)
{
    return !turn->overlaps || thread >= previous->threads;
}

Slice *turns_enter(Turns *turns, size_t index, int32_t thread)
{
    Turn *turn = &turns->items[index];
    if (index > 0 && must_wait(turn - 1, turn, thread)) {
        Turn *previous = turn - 1;
        pthread_mutex_lock(&turns->lock);
        while (previous->awaited > 0)
            pthread_cond_wait(&previous->released, &turns->lock);
        pthread_mutex_unlock(&turns->lock);
    }
    return &turn->slice;
}

void turns_leave(Turns *turns, size_t index, int32_t thread)
{
    if (index + 1 == turns->count)
        return;
    Turn *turn = &turns->items[index];
    Turn *next = turn + 1;
    if (next->overlaps && thread >= next->threads)
        slice_note_drained(&next->slice, clock_now());
    /* If any thread waits, the last one does. If none does, the lock is not worth a stall. */
    if (!must_wait(turn, next, next->threads - 1))
        return;
    pthread_mutex_lock(&turns->lock);
    if (--turn->awaited == 0)
        pthread_cond_broadcast(&turn->released);
    pthread_mutex_unlock(&turns->lock);
}
