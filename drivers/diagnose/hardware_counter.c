#include "diagnose/hardware_counter.h"

#include <unistd.h>

#include "base/file.h"

#if defined(__linux__) && !defined(PARTBENCH_POSIX)
#include <linux/perf_event.h>
#include <sys/syscall.h>

static int open_counter(pid_t pid, CounterEvent event)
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

static bool set_real_ids(const Account *account)
{
    return setresgid(account->gid, (gid_t)-1, (gid_t)-1) == 0 &&
           setresuid(account->uid, (uid_t)-1, (uid_t)-1) == 0;
}

/*
 * Root may not watch another user's process without CAP_SYS_PTRACE, which containers lack. Linux
 * goes by the real ids for that, and by the effective ones for whether we may count at all.
 */
int hardware_counter_open(pid_t pid, CounterEvent event, const Account *owner)
{
    if (owner == NULL)
        return open_counter(pid, event);
    const Account own = {getuid(), getgid()};
    const int counter = set_real_ids(owner) ? open_counter(pid, event) : -1;
    if (set_real_ids(&own))
        return counter;
    if (counter >= 0)
        close(counter);
    return -1;
}

#else

int hardware_counter_open(pid_t pid, CounterEvent event, const Account *owner)
{
    (void)owner;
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

/* The unit of a kind of core lists its `cpus`. Other units have a `cpumask`, or neither. */
int32_t hardware_counter_core_kinds(const char *units)
{
    Error ignored;
    List names = {0};
    int32_t kinds = 0;
    const bool listed = file_list(units, &names, &ignored);
    for (size_t i = 0; listed && i < names.count; i++)
        kinds += file_exists(str_format("%s/%s/cpus", units, names.items[i]));
    return kinds;
}

bool hardware_counter_exists(void)
{
    /* A counter belongs to one kind, and stands still while its process is on another. */
    if (hardware_counter_core_kinds("/sys/bus/event_source/devices") > 1)
        return false;
    const int counter = hardware_counter_open(0, COUNTER_INSTRUCTIONS, NULL);
    const bool counts = counter >= 0 && hardware_counter_read(counter) > 0;
    if (counter >= 0)
        close(counter);
    return counts;
}
