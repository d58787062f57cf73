/* Time, in nanoseconds. */
#ifndef PARTBENCH_BASE_CLOCK_H
#define PARTBENCH_BASE_CLOCK_H

#include <stdint.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

/* Monotonic. */
int64_t clock_now(void);
/* What to add to clock_now() for the time since 1970. */
int64_t clock_epoch_offset(void);
/* CPU time of the calling thread. */
int64_t clock_thread_cpu(void);
/* Returns early on a signal. */
void clock_sleep(int64_t duration);

static inline double clock_seconds(int64_t duration)
{
    return (double)duration / 1e9;
}

static inline int64_t clock_from_seconds(double seconds)
{
    return (int64_t)(seconds * 1e9);
}

#endif
