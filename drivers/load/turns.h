/*
 * How threads pass from one turn to the next, so that nothing is timed while another turn has a
 * transaction in flight.
 *
 * Waking an idle CPU can take longer than a slice. So between two slices a thread does not wait for
 * the others: it starts the next ramp while they drain, and only the timing waits. A thread blocks
 * when a turn has no use for it, and when either turn has no ramp or drain to overlap.
 */
#ifndef PARTBENCH_LOAD_TURNS_H
#define PARTBENCH_LOAD_TURNS_H

#include "load/slice.h"

typedef struct Turns Turns;

Turns *turns_new(size_t capacity);
void turns_free(Turns *turns);
/* Adds a turn for the first `threads` threads. Add them all before any thread enters one. */
void turns_add(Turns *turns, const Phase *phase, int32_t threads);

/*
 * A thread must enter and leave each of its turns in order, even after a failure, since others may
 * be waiting for it. Entering blocks until the turn may start, and gives what its threads share.
 */
Slice *turns_enter(Turns *turns, size_t index, int32_t thread);
void turns_leave(Turns *turns, size_t index, int32_t thread);

#endif
