/* The opening, closing and draining of a slice. */
#include "load/slice.h"

void slice_init(Slice *slice, const Phase *phase, int32_t threads, int32_t outgoing)
{
    slice->lead = phase->lead;
    slice->length = phase->length;
    atomic_init(&slice->unready, threads + outgoing);
    atomic_init(&slice->opens_at, INT64_MIN);
    atomic_init(&slice->timing, threads);
}

/* One thread no longer holds timing back, once a lead has passed since `since`. */
static void mark_ready(Slice *slice, int64_t since)
{
    const int64_t wanted = since + slice->lead;
    int64_t known = slice->opens_at;
    while (known < wanted && !atomic_compare_exchange_weak(&slice->opens_at, &known, wanted))
        continue;
    slice->unready--;
}

void slice_note_drained(Slice *slice, int64_t now)
{
    mark_ready(slice, now);
}

SliceWindow slice_join(Slice *slice, int32_t clients, int64_t now)
{
    return (SliceWindow){
        .slice = slice, .joined_at = now, .ramping = clients, .unfinished = clients};
}

static bool may_open(const Slice *slice, int64_t now)
{
    return slice->lead == 0 || (slice->unready == 0 && now >= slice->opens_at);
}

SliceAction slice_next(SliceWindow *window, SliceClient *client, int64_t now)
{
    Slice *slice = window->slice;
    if (!window->opened) {
        if (*client == SLICE_CLIENT_RAMPING && --window->ramping == 0)
            mark_ready(slice, window->joined_at);
        if (!may_open(slice, now)) {
            *client = *client == SLICE_CLIENT_NEW ? SLICE_CLIENT_RAMPING : SLICE_CLIENT_READY;
            return SLICE_RUN_UNTIMED;
        }
        window->opened = true;
        window->opened_at = now;
    }
    if (*client != SLICE_CLIENT_DRAINING) {
        /* A client that was in one transaction all through the window still gets a timed one. */
        if (*client != SLICE_CLIENT_TIMED || now - window->opened_at < slice->length) {
            *client = SLICE_CLIENT_TIMED;
            return SLICE_RUN_TIMED;
        }
        *client = SLICE_CLIENT_DRAINING;
        if (--window->unfinished == 0)
            slice->timing--;
    }
    return slice->timing > 0 ? SLICE_RUN_UNTIMED : SLICE_STOP;
}

size_t slice_trace_point(const SliceWindow *window, int64_t began)
{
    const int64_t offset = began - window->opened_at;
    const int64_t length = window->slice->length;
    return offset < length ? (size_t)(offset * PHASE_TRACE_POINTS / length)
                           : PHASE_TRACE_POINTS - 1;
}
