#include "diagnose/hardware_counter.h"

#include <unistd.h>

#if defined(__linux__) && !defined(PARTBENCH_POSIX)
#include <linux/perf_event.h>
#include <sys/syscall.h>

int hardware_counter_open(pid_t pid, CounterEvent event)
{
    const bool hardware = event == COUNTER_INSTRUCTIONS;
    struct perf_event_attr attributes = {
        .type = hardware ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = hardware ? PERF_COUNT_HW_INSTRUCTIONS : PERF_COUNT_SW_TASK_CLOCK,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &attributes, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

#else

int hardware_counter_open(pid_t pid, CounterEvent event)
{
    (void)pid;
    (void)event;
    return -1;
}

#endif

int64_t hardware_counter_read(int counter)
{
    struct {
        int64_t count;
        int64_t enabled;
        int64_t running;
    } reading;
    const bool whole = read(counter, &reading, sizeof reading) == (ssize_t)sizeof reading &&
                       reading.running == reading.enabled;
    return whole ? reading.count : -1;
}

bool hardware_counter_exists(void)
{
    const int counter = hardware_counter_open(0, COUNTER_INSTRUCTIONS);
    const bool counts = counter >= 0 && hardware_counter_read(counter) > 0;
    if (counter >= 0)
        close(counter);
    return counts;
}
