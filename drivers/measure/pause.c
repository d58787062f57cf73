#include "measure/pause.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/number.h"

/* A shorter one is noise, which widens the interval as it should. */
#define SHORTEST_PAUSE (300 * NS_PER_MS)
#define LATENCIES_IN_A_PAUSE 4

PauseWatch pause_watch_new(void)
{
    return (PauseWatch){.continuations = interrupt_continuations()};
}

void pause_watch_begin_timing(PauseWatch *watch, int64_t now)
{
    watch->looked_at = now;
    watch->longest_gap = 0;
}

void pause_watch_look(PauseWatch *watch, int64_t now, int64_t done)
{
    if (watch->looked_at == 0)
        return;
    watch->longest_gap = number_max(watch->longest_gap, now - watch->looked_at);
    watch->looked_at = done;
}

/*
 * On a crowded machine the watching thread alone may wait that long for a CPU. In a pause, some
 * transaction is held up as well, for far longer than is usual.
 */
void pause_watch_end_timing(PauseWatch *watch, int64_t now, int64_t longest, int64_t latency)
{
    pause_watch_look(watch, now, 0);
    const int64_t gap = watch->longest_gap;
    watch->stalled = watch->stalled || (gap >= SHORTEST_PAUSE && 2 * longest >= gap &&
                                        gap >= LATENCIES_IN_A_PAUSE * latency);
}

bool pause_watch_saw_stop(const PauseWatch *watch)
{
    return interrupt_continuations() != watch->continuations;
}

bool pause_watch_saw_pause(const PauseWatch *watch)
{
    return watch->stalled || pause_watch_saw_stop(watch);
}
