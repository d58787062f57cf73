/*
 * Which of a slice's transactions are timed, and when its load stops. These rules are given the
 * time and the events, so they run as well on a simulated clock as on the real one.
 */
#ifndef PARTBENCH_LOAD_SLICE_H
#define PARTBENCH_LOAD_SLICE_H

#include <stdatomic.h>

#include "load/phase.h"

/* What the threads of one slice share. */
typedef struct {
    int64_t lead;
    int64_t length;
    atomic_int unready;       /* threads that timing must still wait for */
    _Atomic int64_t opens_at; /* the earliest time; final once none is unready */
    atomic_int timing;        /* threads with timed transactions to finish */
} Slice;

/* One thread's part in a slice. */
typedef struct {
    Slice *slice;
    int64_t joined_at;
    bool opened;
    int64_t opened_at;
    int32_t ramping;    /* clients that have yet to finish a transaction */
    int32_t unfinished; /* clients that have yet to finish their last timed one */
} SliceWindow;

/* Each client starts a slice at the first of these. */
typedef enum {
    SLICE_CLIENT_NEW,
    SLICE_CLIENT_RAMPING, /* in its first transaction */
    SLICE_CLIENT_READY,
    SLICE_CLIENT_TIMED,
    SLICE_CLIENT_DRAINING, /* keeps up the load for the others */
} SliceClient;

typedef enum { SLICE_RUN_UNTIMED, SLICE_RUN_TIMED, SLICE_STOP } SliceAction;

/*
 * `threads` will join. `outgoing` others are still draining the turn before, and each will call
 * slice_note_drained(). A slice with no lead waits for nobody, so it must start on a quiet machine.
 */
void slice_init(Slice *slice, const Phase *phase, int32_t threads, int32_t outgoing);
void slice_note_drained(Slice *slice, int64_t now);
SliceWindow slice_join(Slice *slice, int32_t clients, int64_t now);
/* What a client does next. Call it as the client starts, and as each of its transactions ends. */
SliceAction slice_next(SliceWindow *window, SliceClient *client, int64_t now);
/* The point of the trace for a timed transaction. One that began after the window gets the last. */
size_t slice_trace_point(const SliceWindow *window, int64_t began);

#endif
