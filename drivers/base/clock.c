#include "base/clock.h"

#include <time.h>

static int64_t read_clock(clockid_t which)
{
    struct timespec now = {0};
    clock_gettime(which, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

int64_t clock_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t clock_thread_cpu(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void clock_sleep(int64_t duration)
{
    const struct timespec span = {.tv_sec = duration / NS_PER_S, .tv_nsec = duration % NS_PER_S};
    nanosleep(&span, NULL);
}

int64_t clock_epoch_offset(void)
{
    return read_clock(CLOCK_REALTIME) - clock_now();
}
